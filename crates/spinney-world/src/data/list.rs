//! Lists of plants, in CSV or JSON, as `scatter` writes them and as spreadsheets save them again.

use csv::{ReaderBuilder, StringRecord, Trim};
use glam::{DQuat, DVec3};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use spinney_vegetation::{Key, Placement};

use crate::HostError;

/// `scatter` puts an apostrophe before a name that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A plant, with its asset if the list names one.
pub(crate) type Listed = (Placement, Option<String>);

pub(crate) fn keys(bytes: &[u8]) -> Result<Vec<Key>, HostError> {
    #[derive(Deserialize)]
    struct Record {
        key: String,
    }
    let parse = |key: &str| Ok(key.parse::<Key>()?);
    let text = spinney_text::decode(bytes);
    if is_json(&text) {
        return from_json(&text, |record: Record| parse(&record.key));
    }
    from_csv(&text, &["key"], |row| parse(row.text("key")))
}

pub(crate) fn plants(bytes: &[u8]) -> Result<Vec<Listed>, HostError> {
    #[derive(Deserialize)]
    struct Record {
        descriptor: String,
        asset: Option<String>,
        position: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<f64>,
    }
    let finish = |record: Record| {
        let mut plant = Placement::new(record.descriptor, DVec3::from(record.position));
        plant.rotation = record.rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
        plant.scale = record.scale.unwrap_or(1.0);
        plant.validate()?;
        Ok((plant, record.asset))
    };
    let text = spinney_text::decode(bytes);
    if is_json(&text) {
        return from_json(&text, finish);
    }
    from_csv(&text, &["descriptor", "x", "y", "z"], |row| {
        let needed = |column: &str| {
            row.number(column)?.ok_or_else(|| HostError::from(format!("`{column}` is empty")))
        };
        let is_turned = ["qx", "qy", "qz", "qw"].iter().any(|column| !row.text(column).is_empty());
        finish(Record {
            descriptor: row.name("descriptor"),
            asset: Some(row.name("asset")).filter(|it| !it.is_empty()),
            position: [needed("x")?, needed("y")?, needed("z")?],
            rotation: if is_turned {
                Some([needed("qx")?, needed("qy")?, needed("qz")?, needed("qw")?])
            } else {
                None
            },
            scale: row.number("scale")?,
        })
    })
}

#[cfg(feature = "rewrite")]
pub(crate) fn write_keys(keys: &[Key]) -> Vec<u8> {
    // Not as CSV, which Godot would import as translations.
    let records: Vec<String> = keys.iter().map(|key| format!(r#"{{"key":"{key}"}}"#)).collect();
    to_json(&records)
}

#[cfg(feature = "rewrite")]
pub(crate) fn write_plants(plants: &[Placement]) -> Vec<u8> {
    let record = |plant: &Placement| {
        let (name, position, rotation) = (
            serde_json::json!(plant.descriptor),
            plant.position.to_array(),
            plant.rotation.to_array(),
        );
        format!(
            r#"{{"descriptor":{name},"position":{position:?},"rotation":{rotation:?},"scale":{:?}}}"#,
            plant.scale
        )
    };
    to_json(&plants.iter().map(record).collect::<Vec<_>>())
}

#[cfg(feature = "rewrite")]
fn to_json(records: &[String]) -> Vec<u8> {
    format!("{{\"version\":1,\"instances\":[\n{}\n]}}\n", records.join(",\n")).into_bytes()
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn from_json<R: DeserializeOwned, T>(
    text: &str,
    finish: impl Fn(R) -> Result<T, HostError>,
) -> Result<Vec<T>, HostError> {
    #[derive(Deserialize)]
    struct List<R> {
        version: Option<u32>,
        instances: Vec<R>,
    }
    let list: List<R> = serde_json::from_str(text)?;
    if let Some(version @ 2..) = list.version {
        return Err(
            format!("version {version} is newer than this release reads, which is 1").into()
        );
    }
    let numbered = list.instances.into_iter().zip(1..);
    numbered
        .map(|(record, number)| {
            finish(record).map_err(|cause| format!("instance {number}: {cause}").into())
        })
        .collect()
}

struct Row<'a> {
    columns: &'a [String],
    cells: &'a StringRecord,
    /// Where cells are not separated by commas, numbers may have them.
    has_decimal_commas: bool,
}

impl Row<'_> {
    fn text(&self, column: &str) -> &str {
        let place = self.columns.iter().position(|it| it == column);
        place.and_then(|place| self.cells.get(place)).unwrap_or("")
    }

    fn name(&self, column: &str) -> String {
        let text = self.text(column);
        text.strip_prefix('\'')
            .filter(|rest| rest.starts_with(FORMULA_STARTS))
            .unwrap_or(text)
            .to_owned()
    }

    fn number(&self, column: &str) -> Result<Option<f64>, HostError> {
        let text = self.text(column);
        if text.is_empty() {
            return Ok(None);
        }
        let number =
            if self.has_decimal_commas { text.replace(',', ".").parse() } else { text.parse() };
        Ok(Some(number.map_err(|_| format!("`{column}` must be a number, not {text:.40?}"))?))
    }
}

fn from_csv<T>(
    text: &str,
    needed: &[&str],
    finish: impl Fn(&Row<'_>) -> Result<T, HostError>,
) -> Result<Vec<T>, HostError> {
    let is_hint = |line: &str| line.starts_with("sep=");
    let header = text.lines().find(|line| !line.trim().is_empty() && !is_hint(line)).unwrap_or("");
    let delimiter =
        [b',', b';', b'\t'].into_iter().find(|it| header.as_bytes().contains(it)).unwrap_or(b',');
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let mut reader = builder.from_reader(text.as_bytes());

    let (mut columns, mut cells, mut all) = (Vec::new(), StringRecord::new(), Vec::new());
    while reader.read_record(&mut cells)? {
        let width = cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(last, _)| last + 1);
        if width == 0 || columns.is_empty() && is_hint(&cells[0]) {
            continue;
        }
        // The reader's own count leaves out blank lines before a record.
        let line = || {
            let start = cells.position().map_or(0, |it| it.byte() as usize);
            let blank = text[start..].len() - text[start..].trim_start_matches(['\r', '\n']).len();
            text[..start + blank].matches('\n').count() + 1
        };
        if columns.is_empty() {
            columns = cells.iter().map(spinney_text::fold).collect();
            if let Some(missing) = needed.iter().find(|&&name| !columns.iter().any(|it| it == name))
            {
                return Err(format!("line {}: the header has no column `{missing}`", line()).into());
            }
        } else if width > columns.len() {
            return Err(format!(
                "line {}: it has {width} cells, and the header {}",
                line(),
                columns.len()
            )
            .into());
        } else {
            let row =
                Row { columns: &columns, cells: &cells, has_decimal_commas: delimiter != b',' };
            all.push(finish(&row).map_err(|cause| format!("line {}: {cause}", line()))?);
        }
    }
    Ok(all)
}
