//! The instances as JSON or CSV, one to a line.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use spinney_vegetation::Instance;

use super::Sink;
use crate::models::Models;
use crate::output::Draft;

const JSON_VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Json,
    Csv,
}

pub(super) struct List {
    syntax: Syntax,
    is_empty: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    area: &'a str,
    descriptor: &'a str,
    position: [f64; 3],
    rotation: [f64; 4],
    scale: f64,
}

impl List {
    pub(super) fn start(syntax: Syntax, file: &mut Draft) -> anyhow::Result<Self> {
        file.write(|out| match syntax {
            Syntax::Json => write!(out, "{{\"version\":{JSON_VERSION},\"instances\":["),
            Syntax::Csv => writeln!(out, "area,descriptor,x,y,z,qx,qy,qz,qw,scale"),
        })?;
        Ok(Self { syntax, is_empty: true })
    }

    fn line(&mut self, instance: &Instance, line: &mut Vec<u8>) -> io::Result<()> {
        let without_negative_zero = |value: f64| value + 0.0;
        let record = Record {
            area: instance.area(),
            descriptor: &instance.descriptor().name,
            position: instance.position().to_array().map(without_negative_zero),
            rotation: instance.orientation().to_array().map(without_negative_zero),
            scale: instance.scale(),
        };
        match self.syntax {
            Syntax::Json => {
                line.extend_from_slice(if std::mem::take(&mut self.is_empty) {
                    b"\n"
                } else {
                    b",\n"
                });
                Ok(serde_json::to_writer(line, &record)?)
            }
            Syntax::Csv => {
                write!(line, "{},{}", cell(record.area), cell(record.descriptor))?;
                let mut numbers =
                    record.position.into_iter().chain(record.rotation).chain([record.scale]);
                numbers.try_for_each(|number| write!(line, ",{number}"))?;
                writeln!(line)
            }
        }
    }
}

impl Sink for List {
    fn add(&mut self, instances: &[Instance], file: &mut Draft) -> anyhow::Result<()> {
        let mut line = Vec::new();
        file.write(|out| {
            instances.iter().try_for_each(|instance| {
                line.clear();
                self.line(instance, &mut line)?;
                out.write_all(&line)
            })
        })
    }

    fn finish(self: Box<Self>, _: &mut Models, file: &mut Draft) -> anyhow::Result<()> {
        file.write(|out| match self.syntax {
            Syntax::Json => out.write_all(b"\n]}\n"),
            Syntax::Csv => Ok(()),
        })
    }
}

/// Quotes as RFC 4180 asks. A name that a spreadsheet would run as a formula gets a `'` in front.
fn cell(name: &str) -> Cow<'_, str> {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if guard.is_empty() && !name.contains([',', ';', '"', '\n', '\r']) {
        return name.into();
    }
    format!("\"{guard}{}\"", name.replace('"', "\"\"")).into()
}
