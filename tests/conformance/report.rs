//! Counts the outcomes, and prints them.

use std::fmt;

use crate::compare::{ASPECTS, Outcome};

#[derive(Default)]
pub(crate) struct Report {
    lines: Vec<String>,
    whole: Tally,
    aspects: [Tally; ASPECTS.len()],
    refused: usize,
}

#[derive(Default, Clone, Copy)]
struct Tally {
    right: usize,
    compared: usize,
}

impl Tally {
    fn add(&mut self, is_right: bool) {
        self.right += usize::from(is_right);
        self.compared += 1;
    }
}

impl Report {
    pub(crate) fn add(&mut self, file: &str, outcome: Outcome) {
        match outcome {
            Outcome::Refused(cause) => {
                self.refused += 1;
                self.lines.push(format!("{file}: refused by ufbx: {cause}"));
            }
            Outcome::Compared { verdicts, note } => {
                self.lines.extend(note.map(|note| format!("{file}: note: {note}")));
                self.whole.add(verdicts.iter().flatten().all(Result::is_ok));
                for ((aspect, tally), verdict) in
                    ASPECTS.iter().zip(&mut self.aspects).zip(verdicts)
                {
                    let Some(verdict) = verdict else { continue };
                    tally.add(verdict.is_ok());
                    self.lines
                        .extend(verdict.err().map(|cause| format!("{file}: {aspect}: {cause}")));
                }
            }
        }
    }

    pub(crate) fn percent_right(&self) -> Option<f64> {
        let Tally { right, compared } = self.whole;
        (compared > 0).then(|| 100.0 * right as f64 / compared as f64)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        writeln!(f, "\n{:<14}{:>7}{:>10}", "aspect", "right", "compared")?;
        let rows = ASPECTS.into_iter().zip(self.aspects).chain([("every aspect", self.whole)]);
        for (aspect, Tally { right, compared }) in rows {
            writeln!(f, "{aspect:<14}{right:>7}{compared:>10}")?;
        }
        writeln!(f, "\nrefused by ufbx, and not counted: {}", self.refused)
    }
}
