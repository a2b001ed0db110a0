//! What became of the points, which answers "why does nothing grow here?".

use std::io::{self, Write};

use spinney_text::printable;
use spinney_vegetation::Census;

pub(super) fn write(census: &Census, out: &mut dyn Write) -> io::Result<()> {
    let claimed: u64 = census.areas.iter().map(|area| area.claimed).sum();
    writeln!(
        out,
        "{} points of ground, {} left free",
        census.points,
        census.points.saturating_sub(claimed)
    )?;
    for area in &census.areas {
        let (name, claimed, offered) = (printable(&area.name), area.claimed, area.offered);
        writeln!(out, "{name}: claimed {claimed} of {offered}, planted {}", area.planted)?;
        for (refusal, count) in area.refused.iter().filter(|(_, count)| *count > 0) {
            writeln!(out, "{count:>10} refused: {}", printable(&refusal.to_string()))?;
        }
    }
    Ok(())
}
