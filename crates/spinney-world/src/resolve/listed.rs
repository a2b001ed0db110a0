//! Rows, and areas of placed plants.

use std::collections::BTreeSet;

use spinney_vegetation::{Descriptor, Placed, Placement, Row, rotation_from_degrees};

use super::budget::Limit;
use super::{Data, Resolver, unusable};
use crate::data::list;
use crate::error::{Fault, Result};
use crate::file::{self, ShapeKind};
use crate::node::Node;

impl<'a> Resolver<'a> {
    pub(super) fn row(
        &mut self,
        shape: Option<&ShapeKind>,
        spacing: f64,
        offsets: &[f64],
        at: Node<'_>,
    ) -> Result<Row> {
        let lines = match shape {
            Some(ShapeKind::Path { rest, .. }) => self.lines(rest, at.get("shape"))?,
            Some(_) => return Err(at.get("shape").get("kind").must_be("`path` for a row")),
            None => return Err(at.missing("shape")),
        };
        if spacing > 0.0 {
            self.budget.claim(
                Limit::Items,
                Row::most_points(&lines, spacing, offsets),
                at.get("spacing"),
            )?;
        }
        at.check(Row::new(&lines, spacing, offsets))
    }

    /// A list may name descriptors that the area lacks, and those are added to `descriptors`.
    pub(super) fn placed(
        &mut self,
        instances: Option<&[file::Instance]>,
        file: Option<&file::FileName>,
        descriptors: &mut Vec<Descriptor>,
        at: Node<'a>,
    ) -> Result<Placed> {
        at.exclusive("file", "instances")?;
        let plants = match (instances, file) {
            (Some(instances), _) => written_plants(instances, descriptors, at.get("instances"))?,
            (None, Some(file)) => self.listed_plants(&file.0, descriptors, at.get("file"))?,
            (None, None) => return Err(at.missing("instances")),
        };
        self.budget.claim(Limit::Items, plants.len() as f64, at)?;
        at.check(Placed::new(plants))
    }

    fn listed_plants(
        &mut self,
        file: &str,
        descriptors: &mut Vec<Descriptor>,
        at: Node<'a>,
    ) -> Result<Vec<Placement>> {
        let mut known: BTreeSet<String> = descriptors.iter().map(|it| it.name.clone()).collect();
        let (has_own, mut added, mut plants) = (!descriptors.is_empty(), Vec::new(), Vec::new());
        for (plant, asset) in self.read(file, at, list::plants)? {
            if !known.contains(&plant.descriptor) {
                if has_own && asset.is_none() {
                    let cause = Fault::unknown(
                        0,
                        "descriptor",
                        &plant.descriptor,
                        known.iter().map(String::as_str),
                    );
                    return Err(unusable(
                        &self.path(file, at)?,
                        format!("plant {}: {cause}", plants.len() + 1).into(),
                        at,
                    ));
                }
                let mut descriptor = Descriptor::new(&plant.descriptor);
                descriptor.asset = asset.unwrap_or(descriptor.asset);
                self.budget.claim(Limit::Rules, 1.0, at)?;
                self.measure(&mut descriptor, at)?;
                known.insert(descriptor.name.clone());
                added.push((descriptor.name.clone(), descriptor.asset.clone()));
                descriptors.push(descriptor);
            }
            plants.push(plant);
        }
        self.note(at, || Data::Plants(plants.clone(), added));
        Ok(plants)
    }
}

fn written_plants(
    instances: &[file::Instance],
    descriptors: &[Descriptor],
    list: Node<'_>,
) -> Result<Vec<Placement>> {
    let known: BTreeSet<&str> = descriptors.iter().map(|it| it.name.as_str()).collect();
    let mut plants = Vec::new();
    for (table, at) in list.each(instances) {
        if !known.contains(table.descriptor.as_str()) {
            return Err(Fault::unknown(
                at.get("descriptor").offset,
                "descriptor",
                &table.descriptor,
                known,
            ));
        }
        let mut plant = Placement::new(&table.descriptor, table.position.into());
        plant.rotation = rotation_from_degrees(table.rotation.into());
        plant.scale = table.scale;
        at.check(plant.validate())?;
        plants.push(plant);
    }
    Ok(plants)
}
