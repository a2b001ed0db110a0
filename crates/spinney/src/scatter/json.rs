//! The instances as JSON, one to a line.

use std::io::{self, Write};

use serde::Serialize;
use spinney_vegetation::Instance;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Record<'a> {
    area: &'a str,
    descriptor: &'a str,
    position: [f64; 3],
    rotation: [f64; 4],
    scale: f64,
}

pub(super) fn write(instances: &[Instance], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\"version\":{VERSION},\"instances\":[")?;
    let without_negative_zero = |value: f64| value + 0.0;
    let mut line = Vec::new();
    for (index, instance) in instances.iter().enumerate() {
        let record = Record {
            area: instance.area(),
            descriptor: &instance.descriptor().name,
            position: instance.position().to_array().map(without_negative_zero),
            rotation: instance.orientation().to_array().map(without_negative_zero),
            scale: instance.scale(),
        };
        line.clear();
        line.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        serde_json::to_writer(&mut line, &record)?;
        out.write_all(&line)?;
    }
    out.write_all(b"\n]}\n")
}
