//! From the file's data to a vegetation world: follows names, opens files and keeps the limits.
//!
//! Each function takes a part of the file with the [`Node`] that it was read from.

mod area;
mod budget;
mod coverage;
mod descriptor;
mod effort;
mod gradient;
mod lint;
mod listed;
mod picture;
mod rule;
mod shape;
mod surface;
mod tiles;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use glam::{DVec2, DVec3};
use spinney_vegetation::{self as vegetation, Gradient, Key, Placement, Settings, Tag, World};

use self::budget::{Budget, Limit};
use self::descriptor::Listed;
use self::effort::Effort;
pub(crate) use self::shape::solid;
pub(crate) use self::tiles::is_pattern;
use crate::data::{has_extension, list, triangles};
use crate::error::{ErrorKind, Fault, Result};
use crate::node::Node;
use crate::{Host, HostError, Picture, WorldFile, file};

/// Keeps a long chain of names from overflowing the stack.
const DEEPEST_NESTING: usize = 64;

struct Resolver<'a> {
    folder: &'a Path,
    host: &'a mut dyn Host,
    gradients: Definitions<'a, file::Gradient, Gradient>,
    lists: Definitions<'a, file::List, Vec<Listed<'a>>>,
    measures_all_assets: bool,
    area_names: BTreeSet<&'a str>,
    data_files: Vec<PathBuf>,
    /// By canonical path.
    contents: HashMap<PathBuf, Rc<Vec<u8>>>,
    /// What seeds the next noise that has no seed: where it is, and how many came before it there.
    noise_scope: (String, u32),
    notes: &'a mut Notes,
    budget: Budget,
    /// Of each named gradient that has been resolved.
    efforts: HashMap<&'a str, Effort>,
    depth: usize,
}

/// What resolving finds besides the world.
#[derive(Default)]
pub(crate) struct Notes {
    /// Each with its offset in the text.
    pub(crate) warnings: Vec<(usize, String)>,
    /// If this is given, it gets what each named file held, by the offset of its name.
    pub(crate) data: Option<BTreeMap<usize, Data>>,
    /// By asset.
    pub(crate) mesh_radii: HashMap<String, f64>,
}

#[cfg_attr(not(feature = "rewrite"), expect(dead_code))]
pub(crate) enum Data {
    Picture(Picture),
    Triangles(Vec<[DVec3; 3]>),
    Lines(Vec<Vec<DVec2>>),
    /// With the name and the asset of each descriptor that only the list has.
    Plants(Vec<Placement>, Vec<(String, String)>),
    Keys(Vec<Key>),
}

/// The `[gradient.NAME]` or `[list.NAME]` tables, each resolved once, when first needed.
struct Definitions<'a, D, T> {
    tables: &'a BTreeMap<String, D>,
    node: Node<'a>,
    finished: HashMap<&'a str, T>,
    unfinished: Vec<&'a str>,
}

pub(crate) fn world<'a>(
    file: &'a file::World,
    root: Node<'a>,
    folder: &'a Path,
    host: &'a mut dyn Host,
    notes: &'a mut Notes,
) -> Result<WorldFile> {
    let mut resolver = Resolver {
        folder,
        host,
        gradients: Definitions::new(&file.gradient, root.get("gradient")),
        lists: Definitions::new(&file.list, root.get("list")),
        measures_all_assets: file.measures_all_assets(),
        area_names: area::names(&file.area, root.get("area"))?,
        data_files: Vec::new(),
        contents: HashMap::new(),
        noise_scope: Default::default(),
        notes,
        budget: Budget::new(&file.limits),
        efforts: HashMap::new(),
        depth: 0,
    };

    let mut world = World::default();
    world.seed = file.seed;
    let interval = Duration::from_millis(file.settings.thread_processing_interval_ms);
    world.settings = settings(&file.settings.rest, interval, root.get("settings"))?;
    for (name, table) in &file.grid {
        let at = root.get("grid").get(name);
        if name == World::DEFAULT_GRID {
            return Err(at.invalid(format_args!("the grid `{name}` is described by [settings]")));
        }
        world.grids.insert(name.clone(), settings(table, interval, at)?);
    }
    if let Some(name) = &file.removed {
        let at = root.get("removed");
        let keys = resolver.read(&name.0, at, list::keys)?;
        resolver.budget.claim(Limit::Items, keys.len() as f64, at)?;
        world.removed.extend(&keys);
        resolver.note(at, || Data::Keys(keys));
    }
    // Those that nothing uses are resolved too, or their mistakes would wait for the day of use.
    for at in root.get("gradient").entries() {
        resolver.named_gradient(at.key, at)?;
    }
    for at in root.get("list").entries() {
        resolver.named_list(at.key, at)?;
    }
    let mut painted = Vec::new();
    for (number, (table, at)) in
        root.get("surface_modifier").each(&file.surface_modifier).enumerate()
    {
        resolver.noise_scope = (format!("surface_modifier {number}"), 0);
        let (modifier, bounds) = resolver.surface_modifier(table, at)?;
        world.surface_modifiers.push(modifier);
        painted.push(bounds);
    }
    let areas = root.get("area");
    let descriptor_weights = resolver.areas(&file.area, areas, &mut world)?;
    let mut surface_models = Vec::new();
    for (table, at) in root.get("surface").each(&file.surface) {
        let (surface, model) = resolver.surface(table, at)?;
        world.surfaces.push(surface);
        surface_models.push(model);
    }
    resolver.claim_planting(file, root, &world, &descriptor_weights, &painted)?;

    let verdict = world.lint();
    let culprit = match &verdict {
        Err(vegetation::Error::Area { area, .. }) => {
            world.areas.iter().position(|one| one.name == *area)
        }
        _ => None,
    };
    let lints = culprit.map_or(root, |index| areas.item(index)).check(verdict)?;
    resolver.notes.warnings.extend(lint::warnings(file, root, lints));
    let (data_files, folder) = (resolver.data_files, folder.to_owned());
    Ok(WorldFile { world, surface_models, data_files, warnings: Vec::new(), folder })
}

fn settings(table: &file::Grid, interval: Duration, at: Node<'_>) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.view_area_grid_size = table.view_area_grid_size;
    settings.sector_point_density = table.sector_point_density;
    settings.sector_size_in_meters = table.sector_size_in_meters;
    settings.thread_processing_interval = interval;
    settings.view_slack_in_meters = table.view_slack_in_meters;
    settings.sector_search_padding = table.sector_search_padding;
    settings.sector_point_snap_mode = table.sector_point_snap_mode.into();
    at.check(settings.validate())?;
    Ok(settings)
}

fn tags(names: &[String]) -> Vec<Tag> {
    names.iter().map(|name| Tag::new(name)).collect()
}

pub(crate) fn unusable(path: &Path, cause: HostError, at: Node<'_>) -> Fault {
    // A host's message usually starts with the path, which ours already gives.
    let reason = cause.to_string().trim_start_matches(&format!("{}: ", path.display())).to_owned();
    at.fault(ErrorKind::Asset { path: path.to_owned(), reason })
}

impl<'a> Resolver<'a> {
    fn path(&self, written: &str, at: Node<'_>) -> Result<PathBuf> {
        spinney_text::toml::locate(written, self.folder).map_err(|message| at.invalid(message))
    }

    /// Asks the host for each file once.
    fn bytes(&mut self, path: &Path, at: Node<'_>) -> Result<Rc<Vec<u8>>> {
        self.data_files.push(path.to_owned());
        let canonical = self.host.canonical(path);
        if !self.contents.contains_key(&canonical) {
            let bytes = self.host.bytes(path).map_err(|cause| unusable(path, cause, at))?;
            self.budget.add_file(bytes.len());
            self.contents.insert(canonical.clone(), Rc::new(bytes));
        }
        Ok(Rc::clone(&self.contents[&canonical]))
    }

    fn read<T>(
        &mut self,
        written: &str,
        at: Node<'_>,
        parse: impl FnOnce(&[u8]) -> Result<T, HostError>,
    ) -> Result<T> {
        let path = self.path(written, at)?;
        parse(&self.bytes(&path, at)?).map_err(|cause| unusable(&path, cause, at))
    }

    fn note(&mut self, name: Node<'_>, data: impl FnOnce() -> Data) {
        if let Some(all) = &mut self.notes.data {
            all.insert(name.offset, data());
        }
    }

    fn triangles(&mut self, path: &Path, at: Node<'_>) -> Result<Vec<[DVec3; 3]>> {
        let triangles = if has_extension(path, &[triangles::EXTENSION]) {
            triangles::read(&self.bytes(path, at)?)
        } else {
            self.host.triangles(path)
        };
        let triangles = triangles.map_err(|cause| unusable(path, cause, at))?;
        if triangles.is_empty() {
            return Err(unusable(path, "it draws no triangles".into(), at));
        }
        self.budget.claim(Limit::Triangles, triangles.len() as f64, at)?;
        Ok(triangles)
    }

    /// Runs `resolve` one level further down a chain of references.
    fn nested<T>(
        &mut self,
        at: Node<'_>,
        resolve: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            return Err(
                at.invalid(format_args!("definitions nest more than {DEEPEST_NESTING} deep"))
            );
        }
        self.depth += 1;
        let result = resolve(self);
        self.depth -= 1;
        result
    }

    /// Looks up the definition `name`, which is mentioned `at` some value.
    fn defined<D: 'a, T: Clone>(
        &mut self,
        definitions: fn(&mut Self) -> &mut Definitions<'a, D, T>,
        (name, at): (&'a str, Node<'a>),
        resolve: fn(&mut Self, &'a D, Node<'a>) -> Result<T>,
    ) -> Result<T> {
        let all = definitions(self);
        let (what, node) = (all.node.key, all.node.get(name));
        if let Some(finished) = all.finished.get(name) {
            return Ok(finished.clone());
        }
        if let Some(start) = all.unfinished.iter().position(|&open| open == name) {
            let cycle = all.unfinished[start..].join(" -> ");
            return Err(at.invalid(format_args!("{what}s form a cycle: {cycle} -> {name}")));
        }
        let Some(table) = all.tables.get(name) else {
            return Err(Fault::unknown(
                at.offset,
                what,
                name,
                all.tables.keys().map(String::as_str),
            ));
        };
        all.unfinished.push(name);
        let result = self.nested(at, |resolver| resolve(resolver, table, node))?;
        let all = definitions(self);
        all.unfinished.pop();
        all.finished.insert(name, result.clone());
        Ok(result)
    }
}

impl<'a, D, T> Definitions<'a, D, T> {
    fn new(tables: &'a BTreeMap<String, D>, node: Node<'a>) -> Self {
        Self { tables, node, finished: HashMap::new(), unfinished: Vec::new() }
    }
}
