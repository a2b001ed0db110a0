//! What became of each point: the answer to "why does nothing grow here?".

use rustc_hash::FxHashMap;

use crate::fill::Refusal;
use crate::fill::snapshot::Snapshot;
use crate::fill::turn::TurnOrder;

/// What the areas did with the points of some sectors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of surface hits.
    pub points: u64,
    /// The areas that reach these sectors, in turn order, one entry to a name. Blenders and muted
    /// areas have no turn, and so no entry.
    pub areas: Vec<AreaCensus>,
}

/// What one area did with the points that it was offered. Each was claimed or refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AreaCensus {
    /// The area's name.
    pub name: String,
    /// The points still free at its turn, in the sectors that it reaches. An area that several
    /// blenders list has several turns, which add up.
    pub offered: u64,
    /// The points that it took, to plant them or to keep them bare.
    pub claimed: u64,
    /// Its instances that are left after the border pass.
    pub planted: u64,
    /// The other points, by the first test that they failed; no count is 0. Where several
    /// descriptors were tried, the first one's failure counts.
    pub refused: Vec<(Refusal, u64)>,
    /// Keeps the order right when censuses of different areas are added.
    first_turn: TurnOrder,
}

/// Where each area is in [`Census::areas`], if it is there yet.
type Places<'a> = FxHashMap<&'a str, Option<usize>>;

impl Census {
    /// Adds the census of other sectors of the same world. The order of adding does not matter.
    pub fn add(&mut self, other: &Census) {
        self.points += other.points;
        let mut places = Places::default();
        // Only the other's names are hashed into the table, since a sum of regions has far more.
        places.extend(other.areas.iter().map(|area| (area.name.as_str(), None)));
        for (index, area) in self.areas.iter().enumerate() {
            if let Some(place) = places.get_mut(area.name.as_str()) {
                *place = Some(index);
            }
        }
        for theirs in &other.areas {
            let area = self.entry(&mut places, &theirs.name, &theirs.first_turn);
            area.offered += theirs.offered;
            area.claimed += theirs.claimed;
            area.planted += theirs.planted;
            theirs.refused.iter().for_each(|(refusal, count)| area.refuse(refusal, *count));
        }
        self.sort();
    }

    pub(crate) fn of<'a>(snapshots: impl Iterator<Item = &'a Snapshot>) -> Self {
        let (mut census, mut places) = (Self::default(), Places::default());
        for snapshot in snapshots {
            let draft = &snapshot.draft;
            census.points += draft.points as u64;
            for tally in &draft.tallies {
                let area = census.entry(&mut places, &tally.turn.area().name, &tally.turn.order);
                area.offered += u64::from(tally.offered);
                area.claimed += u64::from(tally.offered - tally.refused.iter().sum::<u32>());
                for (refusal, &count) in tally.turn.refusals.iter().zip(&tally.refused) {
                    area.refuse(refusal, count.into());
                }
            }
            for (run, planted) in draft.runs.iter().zip(snapshot.kept_by_run()) {
                census.entry(&mut places, &run.turn.area().name, &run.turn.order).planted +=
                    planted;
            }
        }
        census.sort();
        census
    }

    fn entry<'a>(
        &mut self,
        places: &mut Places<'a>,
        name: &'a str,
        turn: &TurnOrder,
    ) -> &mut AreaCensus {
        let index = *places.entry(name).or_default().get_or_insert_with(|| {
            self.areas.push(AreaCensus {
                name: name.to_owned(),
                offered: 0,
                claimed: 0,
                planted: 0,
                refused: Vec::new(),
                first_turn: turn.clone(),
            });
            self.areas.len() - 1
        });
        let area = &mut self.areas[index];
        if *turn < area.first_turn {
            area.first_turn = turn.clone();
        }
        area
    }

    fn sort(&mut self) {
        self.areas.sort_by(|a, b| a.first_turn.cmp(&b.first_turn));
        self.areas.iter_mut().for_each(|area| area.refused.sort());
    }
}

impl AreaCensus {
    fn refuse(&mut self, refusal: &Refusal, count: u64) {
        match self.refused.iter_mut().find(|(known, _)| known == refusal) {
            Some((_, total)) => *total += count,
            None if count > 0 => self.refused.push((refusal.clone(), count)),
            None => {}
        }
    }
}
