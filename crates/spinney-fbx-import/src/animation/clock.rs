//! FBX's time, which is counted in ticks.

use spinney_fbx::{Document, Record};

use crate::source;

#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    pub(super) ticks_per_second: f64,
    pub(super) ticks_per_frame: f64,
}

const NTSC: f64 = 1000.0 / 1001.0;

impl Clock {
    pub(super) fn read(document: &Document<'_>) -> Self {
        let header = document.record("FBXHeaderExtension");
        let definition = header
            .filter(|header| {
                header.child("FBXHeaderVersion").and_then(Record::integer) >= Some(1004)
            })
            .and_then(|header| header.child("OtherFlags")?.child("TCDefinition")?.integer());
        let is_new = definition.map_or(document.version() >= 8000, |definition| definition != 127);
        let ticks_per_second = if is_new { 141_120_000.0 } else { 46_186_158_000.0 };
        let rate = frame_rate(document).filter(|rate| (0.01..=1e4).contains(rate)).unwrap_or(30.0);
        Self { ticks_per_second, ticks_per_frame: ticks_per_second / rate }
    }
}

fn frame_rate(document: &Document<'_>) -> Option<f64> {
    let settings = source::global_settings(document);
    let Some(mode) = settings.integer("TimeMode") else {
        let old =
            document.record("Settings").or_else(|| document.record("Version5")?.child("Settings"));
        let rate = old?.child("FrameRate")?;
        return rate.number().or_else(|| rate.text()?.to_str().parse().ok());
    };
    Some(match mode {
        1 => 120.0,
        2 => 100.0,
        3 => 60.0,
        4 => 50.0,
        5 => 48.0,
        8 | 9 => 30.0 * NTSC,
        10 => 25.0,
        11 => 24.0,
        12 => 1000.0,
        13 => 24.0 * NTSC,
        14 => settings.number("CustomFrameRate")?,
        15 => 96.0,
        16 => 72.0,
        17 => 60.0 * NTSC,
        18 => 120.0 * NTSC,
        _ => 30.0,
    })
}
