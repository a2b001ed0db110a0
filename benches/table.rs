//! Chooses rows, and prints each with its ratios and whether it meets its target.

use crate::measure::Cost;

/// Prints a row as soon as it is added, as a whole run takes minutes.
pub(crate) struct Table {
    only: Vec<String>,
    rows: usize,
}

/// One side of a row. A ratio is printed for each quantity that both sides have.
pub(crate) struct Cell {
    pub(crate) text: String,
    pub(crate) seconds: Option<f64>,
    pub(crate) bytes: Option<f64>,
}

/// The highest ratios that meet a row's target.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) time: Option<f64>,
    pub(crate) memory: Option<f64>,
}

impl Table {
    pub(crate) fn new(only: &[String]) -> Self {
        Self { only: only.iter().map(|text| text.to_lowercase()).collect(), rows: 0 }
    }

    /// Ask before generating a row's input or measuring it.
    pub(crate) fn wants(&self, work: &str, input: &str) -> bool {
        let name = format!("{work} {input}").to_lowercase();
        let matches = |text: &String| text.split_whitespace().all(|word| name.contains(word));
        self.only.is_empty() || self.only.iter().any(matches)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Spinney's side comes first.
    pub(crate) fn add(&mut self, work: &str, input: &str, sides: [Cell; 2], target: Target) {
        if self.is_empty() {
            println!("| Work | Input | spinney | Peer | Time ratio | Bytes ratio | Target |");
            println!("|---|---|---:|---:|---:|---:|---|");
        }
        self.rows += 1;
        let [ours, peers] = sides;
        let ratio = |ours: Option<f64>, peers: Option<f64>| Some(ours? / peers?);
        let (time, memory) = (ratio(ours.seconds, peers.seconds), ratio(ours.bytes, peers.bytes));
        let verdicts =
            [verdict("time", time, target.time), verdict("bytes", memory, target.memory)];
        let verdicts = verdicts.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let [time, memory] = [time, memory].map(|it| it.map(format_ratio).unwrap_or_default());
        let (ours, peers) = (ours.text, peers.text);
        println!("| {work} | {input} | {ours} | {peers} | {time} | {memory} | {verdicts} |");
    }
}

impl Cell {
    /// A time, in the unit that suits it.
    pub(crate) fn time(seconds: f64) -> Self {
        let text = match seconds {
            0.1.. => format!("{seconds:.3} s"),
            0.001.. => format!("{:.1} ms", seconds * 1e3),
            _ => format!("{:.1} µs", seconds * 1e6),
        };
        Self { text, seconds: Some(seconds), bytes: None }
    }
}

impl From<Cost> for Cell {
    fn from(cost: Cost) -> Self {
        let mut cell = Self::time(cost.seconds);
        if let Some(peak) = cost.peak_megabytes {
            cell.text += &format!(", {peak:.0} MB");
            cell.bytes = Some(peak * 1e6);
        }
        cell
    }
}

impl Target {
    pub(crate) const fn time(ratio: f64) -> Self {
        Self { time: Some(ratio), memory: None }
    }

    pub(crate) const fn time_and_memory(time: f64, memory: f64) -> Self {
        Self { time: Some(time), memory: Some(memory) }
    }
}

fn verdict(quantity: &str, ratio: Option<f64>, limit: Option<f64>) -> Option<String> {
    let limit = limit?;
    let outcome = match ratio {
        Some(ratio) if ratio <= limit => "met",
        Some(_) => "**missed**",
        None => "not measured",
    };
    Some(format!("{quantity} {}, {outcome}", format_ratio(limit)))
}

fn format_ratio(ratio: f64) -> String {
    if ratio < 0.2 { format!("{ratio:.3}") } else { format!("{ratio:.2}") }
}
