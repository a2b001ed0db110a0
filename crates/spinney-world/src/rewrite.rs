//! Writes a world file anew: upgraded, with its comments and layout, or built for a game.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Value};

use crate::data::{geojson, list, triangles};
use crate::error::{Error, ErrorKind, Fault, Result, Warning};
use crate::migrate::{Edit, Migration};
use crate::node::{Node, Step};
use crate::resolve::{self, Data, Notes};
use crate::{FORMAT_VERSION, Host, HostError, read};

/// A world that names only built models and plain data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltWorld {
    /// The world file.
    pub text: String,
    /// Its data, each with its path from the world file's folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// Those of the source.
    pub warnings: Vec<Warning>,
}

impl BuiltWorld {
    /// What every built world starts with.
    pub const FIRST_LINE: &str = "# Built by spinney. Edit the source, not this file.\n";
}

/// Gives the path of a model's product from the built world's folder, or `None` for an asset that
/// is only a name. It fails for a model that a game would not have.
pub type FindProduct<'a> = dyn FnMut(&Path) -> Result<Option<String>, HostError> + 'a;

/// The text of a world in the newest version, which grows the plants that it did. A file with no
/// `version` is taken for version 1.
pub fn upgrade(bytes: &[u8], path: &Path) -> Result<String, Error> {
    let text = spinney_text::decode(bytes);
    read(&text, path, 1, |source, _| edited(source.text, source.migration, Vec::new()))
}

/// Reads a world as [`from_bytes`](crate::from_bytes) does, and writes one that grows the same
/// plants without a model reader or a picture codec. Its data goes into `data_folder`, beside it.
pub fn build(
    bytes: &[u8],
    path: &Path,
    host: &mut dyn Host,
    data_folder: &str,
    find_product: &mut FindProduct<'_>,
) -> Result<BuiltWorld, Error> {
    let text = spinney_text::decode(bytes);
    read(&text, path, FORMAT_VERSION, |source, mut notes| {
        notes.data = Some(BTreeMap::new());
        resolve::world(source.file, source.root, source.folder, host, &mut notes)?;
        let mut builder = Builder {
            folder: source.folder,
            data_folder,
            find_product,
            notes,
            names: HashMap::new(),
            edits: Vec::new(),
        };
        let mut result = Ok(());
        source.root.visit_tables(&mut |path, table| {
            if result.is_ok() {
                result = builder.table(path, table);
            }
        });
        result?;
        let mut files: Vec<_> =
            builder.names.into_iter().map(|(bytes, name)| (name, bytes)).collect();
        files.sort();
        let warnings = Warning::locate_all(builder.notes.warnings, path, source.text);
        // Comments are the author's own business.
        let plain: toml::Table =
            edited(source.text, source.migration, builder.edits)?.parse().map_err(unwritable)?;
        Ok(BuiltWorld { text: format!("{}{plain}", BuiltWorld::FIRST_LINE), files, warnings })
    })
}

struct Builder<'a, 'f> {
    folder: &'a Path,
    data_folder: &'a str,
    find_product: &'a mut FindProduct<'f>,
    notes: Notes,
    /// By content, so that a picture that is used twice is stored once.
    names: HashMap<Vec<u8>, String>,
    edits: Vec<Edit>,
}

impl Builder<'_, '_> {
    fn table(&mut self, path: &[Step], table: Node<'_>) -> Result<()> {
        let mut values: Vec<(&'static str, Option<Value>)> = Vec::new();
        let key = if path.is_empty() { "removed" } else { "file" };
        let data = self
            .notes
            .data
            .as_mut()
            .filter(|_| table.has(key))
            .and_then(|all| all.remove(&table.get(key).offset));
        if let Some(data) = data {
            let (extension, bytes) = self.plain(data, table, &mut values)?;
            let next = format!("{}/{}.{extension}", self.data_folder, self.names.len() + 1);
            values.push((key, Some(self.names.entry(bytes).or_insert(next).as_str().into())));
        }
        if table.key == "descriptors" && matches!(path.last(), Some(Step::Index(_))) {
            let asset = table.get(if table.has("asset") { "asset" } else { "name" });
            self.descriptor(
                asset.as_str().unwrap_or(""),
                !table.has("mesh_radius"),
                asset,
                &mut values,
            )?;
        }
        let edit = |(key, value): (&'static str, Option<Value>)| Edit {
            table: path.to_vec(),
            key,
            value: value.map(|it| it.to_string()),
        };
        self.edits.extend(values.into_iter().map(edit));
        Ok(())
    }

    /// The extension and the bytes of the data's plain file. `values` gets the keys that go with it.
    fn plain(
        &mut self,
        data: Data,
        table: Node<'_>,
        values: &mut Vec<(&'static str, Option<Value>)>,
    ) -> Result<(&'static str, Vec<u8>)> {
        Ok(match data {
            Data::Picture(picture) => {
                let size = Value::from_iter([picture.columns as i64, picture.rows() as i64]);
                values.extend([("size", Some(size)), ("channel", None), ("shared_edges", None)]);
                picture.to_raw()
            }
            Data::Triangles(all) => {
                let at = table.get(if table.has("model") { "model" } else { "file" });
                // Ground that is never drawn needs no product.
                values.push((
                    "model",
                    self.product(at.as_str().unwrap_or(""), at).ok().flatten().map(Value::from),
                ));
                (triangles::EXTENSION, triangles::write(&all))
            }
            Data::Lines(lines) => (geojson::EXTENSIONS[0], geojson::write(&lines)),
            Data::Keys(keys) => ("json", list::write_keys(&keys)),
            Data::Plants(plants, added) => {
                let mut tables = Vec::new();
                for (name, asset) in added {
                    let mut own =
                        vec![("name", Some(name.into())), ("asset", Some(asset.as_str().into()))];
                    self.descriptor(&asset, true, table.get("file"), &mut own)?;
                    tables.push(Value::from_iter(
                        own.into_iter().filter_map(|(key, value)| Some((key, value?))),
                    ));
                }
                values.extend(tables.into_iter().map(|it| ("descriptors", Some(it))));
                ("json", list::write_plants(&plants))
            }
        })
    }

    fn descriptor(
        &mut self,
        asset: &str,
        lacks_radius: bool,
        at: Node<'_>,
        values: &mut Vec<(&'static str, Option<Value>)>,
    ) -> Result<()> {
        if let Some(product) = self.product(asset, at)? {
            values.push(("asset", Some(product.into())));
        }
        if let Some(&radius) = self.notes.mesh_radii.get(asset).filter(|_| lacks_radius) {
            values.push(("mesh_radius", Some(radius.into())));
        }
        Ok(())
    }

    fn product(&mut self, model: &str, at: Node<'_>) -> Result<Option<String>, Fault> {
        if model.is_empty() {
            return Ok(None);
        }
        let path: PathBuf = crate::host::locate(self.folder, model);
        (self.find_product)(&path).map_err(|cause| resolve::unusable(&path, cause, at))
    }
}

fn edited(text: &str, migration: &Migration, more: Vec<Edit>) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(unwritable)?;
    for edit in migration.edits.iter().chain(&more) {
        let mut table = document.as_item_mut();
        for step in &edit.table {
            table = match step {
                Step::Key(key) => &mut table[key],
                Step::Index(index) => &mut table[*index],
            };
        }
        let value = edit.value.as_ref().map(|it| it.parse().expect("an edit's value is TOML"));
        match (edit.key, value) {
            ("descriptors", Some(descriptor)) => append(&mut table["descriptors"], descriptor),
            (key, Some(value)) => set(table, key, value),
            (key, None) => _ = table.as_table_like_mut().and_then(|it| it.remove(key)),
        }
    }

    let has_version = document.contains_key("version");
    if has_version {
        set(document.as_item_mut(), "version", i64::from(FORMAT_VERSION).into());
    }
    let mut new = document.to_string().replace("\r\n", "\n");
    if !has_version {
        // Below the opening comment, whose first line may name the schema.
        let comment: usize = new
            .split_inclusive('\n')
            .take_while(|it| it.starts_with('#') && it.ends_with('\n'))
            .map(str::len)
            .sum();
        new.insert_str(comment, &format!("version = {FORMAT_VERSION}\n"));
    }
    Ok(if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new })
}

/// The reader takes integers beyond TOML's 63 bits, and the writer does not.
fn unwritable(cause: impl std::fmt::Display) -> Fault {
    Fault::unplaced(ErrorKind::Syntax(cause.to_string()))
}

/// Keeps the spaces and the comment around a value.
fn set(table: &mut Item, key: &str, mut value: Value) {
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    } else if let Some((_, last)) = table.as_inline_table_mut().and_then(|it| it.iter_mut().last())
    {
        value.decor_mut().clear();
        if last.decor().suffix().and_then(|it| it.as_str()) == Some(" ") {
            last.decor_mut().set_suffix("");
        }
    } else {
        value.decor_mut().clear();
    }
    table[key] = Item::Value(value);
}

fn append(list: &mut Item, table: Value) {
    match (list, table) {
        (Item::ArrayOfTables(tables), Value::InlineTable(table)) => tables.push(table.into_table()),
        (Item::Value(Value::Array(items)), table) => items.push(table),
        (list, table) => *list = Item::Value(Value::from_iter([table])),
    }
}
