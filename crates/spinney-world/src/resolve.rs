//! From the file's data to a vegetation world: follows names, opens files and keeps the limits.
//!
//! Each function takes a part of the file with the [`Node`] that it was read from.

mod area;
mod budget;
mod coverage;
mod descriptor;
mod effort;
mod gradient;
mod picture;
mod rule;
mod shape;
mod surface;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::DVec3;
use spinney_vegetation::{self as vegetation, Gradient, Settings, Tag, World};

use self::budget::{Budget, Limit};
use self::descriptor::Listed;
use self::effort::Effort;
use crate::error::{ErrorKind, Fault, Result};
use crate::node::Node;
use crate::{Host, HostError, WorldFile, file};

/// Keeps a long chain of names from overflowing the stack.
const DEEPEST_NESTING: usize = 64;

struct Resolver<'a> {
    folder: &'a Path,
    host: &'a mut dyn Host,
    gradients: Definitions<'a, file::Gradient, Gradient>,
    lists: Definitions<'a, file::List, Vec<Listed<'a>>>,
    measures_all_assets: bool,
    mesh_radii: HashMap<String, f64>,
    pictures: Vec<PathBuf>,
    /// By canonical path.
    picture_files: HashMap<PathBuf, Vec<u8>>,
    budget: Budget,
    /// Of each named gradient that has been resolved.
    efforts: HashMap<&'a str, Effort>,
    depth: usize,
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
) -> Result<WorldFile> {
    let mut resolver = Resolver {
        folder,
        host,
        gradients: Definitions::new(&file.gradient, root.get("gradient")),
        lists: Definitions::new(&file.list, root.get("list")),
        measures_all_assets: file.measures_all_assets(),
        mesh_radii: HashMap::new(),
        pictures: Vec::new(),
        picture_files: HashMap::new(),
        budget: Budget::new(&file.limits),
        efforts: HashMap::new(),
        depth: 0,
    };

    let mut world = World::default();
    world.seed = file.seed;
    world.settings = settings(&file.settings, root.get("settings"))?;
    // Those that nothing uses are resolved too, or their mistakes would wait for the day of use.
    for at in root.get("gradient").entries() {
        resolver.named_gradient(at.key, at)?;
    }
    for at in root.get("list").entries() {
        resolver.named_list(at.key, at)?;
    }
    for (table, at) in root.get("surface_modifier").each(&file.surface_modifier) {
        world.surface_modifiers.push(resolver.surface_modifier(table, at)?);
    }
    let areas = root.get("area");
    let descriptor_weights = resolver.areas(&file.area, areas, &mut world)?;
    let mut surface_models = Vec::new();
    for (table, at) in root.get("surface").each(&file.surface) {
        let (surface, model) = resolver.surface(table, at)?;
        world.surfaces.push(surface);
        surface_models.push(model);
    }
    resolver.claim_planting(file, root, &world, &descriptor_weights)?;

    let verdict = world.validate();
    let culprit = match &verdict {
        Err(vegetation::Error::Area { area, .. }) => {
            world.areas.iter().position(|one| one.name == *area)
        }
        _ => None,
    };
    culprit.map_or(root, |index| areas.item(index)).check(verdict)?;
    Ok(WorldFile { world, surface_models, pictures: resolver.pictures, folder: folder.to_owned() })
}

fn settings(table: &file::Settings, at: Node<'_>) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.view_area_grid_size = table.view_area_grid_size;
    settings.sector_point_density = table.sector_point_density;
    settings.sector_size_in_meters = table.sector_size_in_meters;
    settings.thread_processing_interval =
        Duration::from_millis(table.thread_processing_interval_ms);
    settings.sector_search_padding = table.sector_search_padding;
    settings.sector_point_snap_mode = table.sector_point_snap_mode.into();
    at.check(settings.validate())?;
    Ok(settings)
}

fn tags(names: &[String]) -> Vec<Tag> {
    names.iter().map(|name| Tag::new(name)).collect()
}

fn unusable(path: &Path, cause: HostError, at: Node<'_>) -> Fault {
    // A host's message usually starts with the path, which ours already gives.
    let reason = cause.to_string().trim_start_matches(&format!("{}: ", path.display())).to_owned();
    at.fault(ErrorKind::Asset { path: path.to_owned(), reason })
}

impl<'a> Resolver<'a> {
    fn path(&self, written: &str, at: Node<'_>) -> Result<PathBuf> {
        spinney_text::toml::locate(written, self.folder).map_err(|message| at.invalid(message))
    }

    fn triangles(&mut self, path: &Path, at: Node<'_>) -> Result<Vec<[DVec3; 3]>> {
        let triangles = self.host.triangles(path).map_err(|cause| unusable(path, cause, at))?;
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
