//! The instances as JSON or CSV, one to a line.

use std::borrow::Cow;
use std::io::{self, Write};

use csv::{QuoteStyle, WriterBuilder};
use serde::{Serialize, Serializer};
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Instance, Key};

use super::Sink;
use crate::output::Draft;

const JSON_VERSION: u32 = 1;
/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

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
    #[serde(serialize_with = "as_text")]
    key: Key,
    asset: &'a str,
}

fn as_text<S: Serializer>(key: &Key, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(key)
}

impl<'a> Record<'a> {
    fn of(instance: &'a Instance) -> Self {
        let without_negative_zero = |value: f64| value + 0.0;
        Self {
            area: instance.area(),
            descriptor: &instance.descriptor().name,
            position: instance.position().to_array().map(without_negative_zero),
            rotation: instance.orientation().to_array().map(without_negative_zero),
            scale: instance.scale(),
            key: instance.key(),
            asset: &instance.descriptor().asset,
        }
    }
}

impl List {
    pub(super) fn start(syntax: Syntax, file: &mut Draft) -> anyhow::Result<Self> {
        file.write(|out| match syntax {
            Syntax::Json => write!(out, "{{\"version\":{JSON_VERSION},\"instances\":["),
            Syntax::Csv => writeln!(out, "area,descriptor,x,y,z,qx,qy,qz,qw,scale,key,asset"),
        })?;
        Ok(Self { syntax, is_empty: true })
    }

    fn write_json(&mut self, instances: &[Instance], out: &mut dyn Write) -> io::Result<()> {
        let mut line = Vec::new();
        for instance in instances {
            line.clear();
            line.extend_from_slice(if self.is_empty { b"\n" } else { b",\n" });
            self.is_empty = false;
            serde_json::to_writer(&mut line, &Record::of(instance))?;
            out.write_all(&line)?;
        }
        Ok(())
    }
}

impl Sink for List {
    fn add(&mut self, instances: &[Instance], file: &mut Draft) -> anyhow::Result<()> {
        file.write(|out| match self.syntax {
            Syntax::Json => self.write_json(instances, out),
            Syntax::Csv => write_csv(instances, out),
        })
    }

    fn finish(self: Box<Self>, _: &mut WorldHost, file: &mut Draft) -> anyhow::Result<()> {
        file.write(|out| match self.syntax {
            Syntax::Json => out.write_all(b"\n]}\n"),
            Syntax::Csv => Ok(()),
        })
    }
}

fn write_csv(instances: &[Instance], out: &mut dyn Write) -> io::Result<()> {
    let mut number = Vec::new();
    for run in instances.chunk_by(|a, b| needs_quotes(a) == needs_quotes(b)) {
        let style =
            if needs_quotes(&run[0]) { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let mut writer = WriterBuilder::new().quote_style(style).from_writer(&mut *out);
        for record in run.iter().map(Record::of) {
            writer.write_field(guarded(record.area).as_bytes())?;
            writer.write_field(guarded(record.descriptor).as_bytes())?;
            for value in record.position.into_iter().chain(record.rotation).chain([record.scale]) {
                number.clear();
                write!(number, "{value}")?;
                writer.write_field(&number)?;
            }
            number.clear();
            write!(number, "{}", record.key)?;
            writer.write_record([&number[..], guarded(record.asset).as_bytes()])?;
        }
        writer.flush()?;
    }
    Ok(())
}

fn guarded(name: &str) -> Cow<'_, str> {
    if name.starts_with(FORMULA_STARTS) { format!("'{name}").into() } else { name.into() }
}

/// Beyond RFC 4180: a spreadsheet may also split cells at a semicolon, or at a guarded name's tab.
fn needs_quotes(instance: &Instance) -> bool {
    let names = [instance.area(), &instance.descriptor().name, &instance.descriptor().asset];
    names.iter().any(|name| name.starts_with(FORMULA_STARTS) || name.contains(';'))
}
