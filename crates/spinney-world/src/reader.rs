//! The top level of a world file, and what reading its parts shares.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::DVec3;
use spinney_vegetation::{self as vegetation, Descriptor, Gradient, Settings, SnapMode, World};
use toml::de::DeTable;

use crate::effort::Effort;
use crate::error::{ErrorKind, Fault, Result};
use crate::limits::{Budget, Limit};
use crate::value::{FromValue, Table, Value};
use crate::{FORMAT_VERSION, ReadModel, WorldFile};

/// Keeps a long chain of names from overflowing the stack.
pub(crate) const DEEPEST_NESTING: usize = 64;

const BACKSLASH_HINT: &str = r"; put a path that has `\` in single quotes";

pub(crate) struct Reader<'a, 'h> {
    folder: &'a Path,
    read_model: &'a mut ReadModel<'h>,
    pub(crate) gradients: Definitions<'a, Gradient>,
    pub(crate) lists: Definitions<'a, Vec<Listed<'a>>>,
    /// Whether a filter asks for the mesh radius of every descriptor.
    pub(crate) measures_all_assets: bool,
    pub(crate) mesh_radii: HashMap<String, f64>,
    pub(crate) pictures: Vec<PathBuf>,
    /// The pictures, each once, with no symbolic link in their paths.
    pub(crate) picture_files: HashSet<PathBuf>,
    pub(crate) budget: Budget,
    /// Of each named gradient that has been read.
    pub(crate) efforts: HashMap<&'a str, Effort>,
    depth: usize,
}

/// A descriptor, as a list or an area has it.
#[derive(Clone)]
pub(crate) struct Listed<'a> {
    pub(crate) descriptor: Descriptor,
    /// What to blame if its asset cannot be read.
    pub(crate) asset: Value<'a>,
    /// How many rules a copy of it counts as.
    pub(crate) weight: f64,
}

/// The `[gradient.NAME]` or `[list.NAME]` tables, each read once, when first needed.
pub(crate) struct Definitions<'a, T> {
    what: &'static str,
    tables: Option<Table<'a>>,
    finished: HashMap<&'a str, T>,
    unfinished: Vec<&'a str>,
}

pub(crate) fn read(text: &str, folder: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile> {
    let document = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        Fault::new(offset, ErrorKind::Syntax(error.message().to_owned() + hint(text, offset)))
    })?;
    let root = Table::root(document.get_ref());
    // Before the keys: a later version's new keys are not what is wrong with it.
    if let Some(value) = root.value("version") {
        match value.read()? {
            0 => return Err(value.must_be("1 or more")),
            later if later > FORMAT_VERSION => return Err(value.fault(ErrorKind::Version(later))),
            _ => {}
        }
    }
    root.allow(&[&[
        "version",
        "seed",
        "settings",
        "limits",
        "surface",
        "surface_modifier",
        "gradient",
        "list",
        "area",
    ]])?;
    let mut reader = Reader {
        folder,
        read_model,
        gradients: Definitions::new("gradient", root)?,
        lists: Definitions::new("list", root)?,
        measures_all_assets: false,
        mesh_radii: HashMap::new(),
        pictures: Vec::new(),
        picture_files: HashSet::new(),
        budget: Budget::read(root)?,
        efforts: HashMap::new(),
        depth: 0,
    };

    let mut world = World::default();
    world.seed = root.or("seed", 0)?;
    world.settings = root.or("settings", Settings::default())?;
    // Those that nothing uses are read too, or their mistakes would wait for the day of use.
    for (name, value) in reader.gradients.entries() {
        reader.named_gradient(name, value)?;
    }
    for (name, value) in reader.lists.entries() {
        reader.named_list(name, value)?;
    }
    for table in root.list("surface_modifier")? {
        world.surface_modifiers.push(reader.surface_modifier(table)?);
    }
    let area_tables = root.list("area")?;
    let descriptor_weights = reader.areas(&area_tables, &mut world)?;
    let mut surface_models = Vec::new();
    for table in root.list("surface")? {
        let (surface, model) = reader.surface(table)?;
        world.surfaces.push(surface);
        surface_models.push(model);
    }
    reader.claim_planting(root, &world, &descriptor_weights)?;

    let verdict = world.validate();
    let culprit = match &verdict {
        Err(vegetation::Error::Area { area, .. }) => {
            world.areas.iter().position(|one| one.name == *area)
        }
        _ => None,
    };
    culprit.map_or(root, |index| area_tables[index]).check(verdict)?;
    Ok(WorldFile { world, surface_models, pictures: reader.pictures, folder: folder.to_owned() })
}

/// What to do about a mistake that the line does not show, or that TOML explains badly.
fn hint(text: &str, offset: usize) -> &'static str {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let line = [before.rsplit('\n').next(), after.split('\n').next()];
    if line.iter().flatten().any(|part| part.contains(['\u{A0}', '“', '”', '‘', '’'])) {
        "; retype the line's no-break spaces and curly quotes"
    } else if line[0].is_some_and(|part| part.contains('\\')) {
        BACKSLASH_HINT
    } else {
        ""
    }
}

/// In double quotes, the `\t` of `art\trees` is a tab.
pub(crate) fn written_path(value: Value<'_>) -> Result<&str> {
    let path: &str = value.read()?;
    if path.contains(char::is_control) {
        return Err(value.invalid(format_args!("{path:?} has a control character{BACKSLASH_HINT}")));
    }
    Ok(path)
}

/// Worlds travel between systems, so either slash separates folders.
pub(crate) fn resolve(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}

impl<'a> Reader<'a, '_> {
    pub(crate) fn path(&self, value: Value<'_>) -> Result<PathBuf> {
        let path = resolve(self.folder, written_path(value)?);
        // A device or a pipe may never end. That a path leads nowhere is for its reader to say.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(
                value.fault(ErrorKind::Asset { path, reason: "it is no plain file".into() })
            );
        }
        Ok(path)
    }

    pub(crate) fn model(&mut self, value: Value<'_>) -> Result<Vec<[DVec3; 3]>> {
        let path = self.path(value)?;
        let reason = match (self.read_model)(&path) {
            Ok(triangles) if triangles.is_empty() => "it draws no triangles".to_owned(),
            Ok(triangles) => {
                self.budget.claim(Limit::Triangles, triangles.len() as f64, value)?;
                return Ok(triangles);
            }
            Err(error) => error.to_string(),
        };
        // A host's message usually starts with the path, which ours already gives.
        let reason = reason.trim_start_matches(&format!("{}: ", path.display())).to_owned();
        Err(value.fault(ErrorKind::Asset { path, reason }))
    }

    /// Runs `read` one level further down a chain of references.
    pub(crate) fn nested<T>(
        &mut self,
        at: Value<'_>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            return Err(
                at.invalid(format_args!("definitions nest more than {DEEPEST_NESTING} deep"))
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Looks up the definition `name`, which is mentioned `at` some value.
    pub(crate) fn defined<T: Clone>(
        &mut self,
        definitions: fn(&mut Self) -> &mut Definitions<'a, T>,
        (name, at): (&'a str, Value<'a>),
        read: fn(&mut Self, Value<'a>) -> Result<T>,
    ) -> Result<T> {
        let all = definitions(self);
        if let Some(finished) = all.finished.get(name) {
            return Ok(finished.clone());
        }
        if let Some(start) = all.unfinished.iter().position(|&open| open == name) {
            let cycle = all.unfinished[start..].join(" -> ");
            return Err(at.invalid(format_args!("{}s form a cycle: {cycle} -> {name}", all.what)));
        }
        let Some(value) = all.tables.and_then(|tables| tables.value(name)) else {
            return Err(at.unknown(all.what, all.entries().map(|(name, _)| name)));
        };
        all.unfinished.push(name);
        let result = self.nested(at, |reader| read(reader, value))?;
        let all = definitions(self);
        all.unfinished.pop();
        all.finished.insert(name, result.clone());
        Ok(result)
    }
}

impl<'a, T> Definitions<'a, T> {
    fn new(what: &'static str, root: Table<'a>) -> Result<Self> {
        Ok(Self {
            what,
            tables: root.optional(what)?,
            finished: HashMap::new(),
            unfinished: Vec::new(),
        })
    }

    fn entries(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a, T> {
        self.tables.into_iter().flat_map(Table::entries)
    }
}

impl FromValue<'_> for Settings {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let table = value.read::<Table<'_>>()?.allow(&[&[
            "view_area_grid_size",
            "sector_point_density",
            "sector_size_in_meters",
            "thread_processing_interval_ms",
            "sector_search_padding",
            "sector_point_snap_mode",
        ]])?;
        let mut settings = Self::default();
        for (key, setting) in [
            ("view_area_grid_size", &mut settings.view_area_grid_size),
            ("sector_point_density", &mut settings.sector_point_density),
            ("sector_size_in_meters", &mut settings.sector_size_in_meters),
            ("sector_search_padding", &mut settings.sector_search_padding),
        ] {
            *setting = table.or(key, *setting)?;
        }
        if let Some(millis) = table.optional("thread_processing_interval_ms")? {
            settings.thread_processing_interval = Duration::from_millis(millis);
        }
        let modes = [("corner", SnapMode::Corner), ("center", SnapMode::Center)];
        settings.sector_point_snap_mode = table.choose("sector_point_snap_mode", &modes)?;
        table.check(settings.validate())?;
        Ok(settings)
    }
}
