//! A plant's meshes and shapes, from the scene that the add-on imported.

use std::collections::BTreeMap;

use godot::classes::resource_loader::CacheMode;
use godot::classes::{
    CollisionShape3D, Mesh, MeshInstance3D, ResourceLoader, Script, ShaderMaterial, Shape3D,
};
use godot::prelude::*;
use spinney_draw::{Level, Part};

use crate::space::descendants;

/// Of one run. Each run is a draw call, so this is far more than in an engine that joins them.
const MOST_VERTICES: usize = 1 << 17;
const WIND: &str = "res://addons/spinney/wind.gd";
/// Room for the wind, as a share of a plant's size.
const SWAY_MARGIN: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Species {
    pub(crate) parts: Vec<Part>,
    /// By part, and then by level.
    pub(crate) meshes: Vec<Vec<Vec<Piece>>>,
    /// How far its meshes extend from its origin.
    pub(crate) reach: f32,
    pub(crate) shapes: Vec<(Gd<Shape3D>, Transform3D)>,
    /// The same for its shapes.
    pub(crate) solid_reach: f32,
    pub(crate) swaying: Vec<Gd<ShaderMaterial>>,
}

pub(crate) struct Piece {
    pub(crate) mesh: Gd<Mesh>,
    pub(crate) transform: Transform3D,
    pub(crate) lod_bias: f32,
}

/// `is_changed` has the file read again, where Godot would give what it has.
pub(crate) fn instantiate(path: &str, is_changed: bool) -> Result<Gd<Node>, String> {
    let mut loader = ResourceLoader::singleton();
    if !loader.exists(path) {
        return Err(format!("{path}: there is no such model, or it has not been imported"));
    }
    let scene = loader
        .load_ex(path)
        .cache_mode(if is_changed { CacheMode::IGNORE } else { CacheMode::REUSE })
        .done();
    scene
        .and_then(|it| it.try_cast::<PackedScene>().ok()?.instantiate())
        .ok_or_else(|| format!("{path}: it is no scene"))
}

impl Species {
    pub(crate) fn load(path: &str, is_changed: bool) -> Result<Self, String> {
        let scene = instantiate(path, is_changed)?;
        let mut species = Self::default();
        species.add_meshes(&scene);
        for node in descendants::<CollisionShape3D>(&scene) {
            let Some(shape) = node.get_shape() else { continue };
            let transform = scene_from(&node.upcast());
            let bounds = shape.get_debug_mesh().map(|it| transform * it.get_aabb());
            species.solid_reach = species.solid_reach.max(bounds.map_or(0.0, reach));
            species.shapes.push((shape, transform));
        }
        scene.free();
        Ok(species)
    }

    fn add_meshes(&mut self, scene: &Gd<Node>) {
        let nodes: Vec<_> =
            descendants::<MeshInstance3D>(scene).into_iter().filter(|it| it.is_visible()).collect();
        let boxes = nodes
            .iter()
            .filter_map(|it| Some(scene_from(&it.clone().upcast()) * it.get_mesh()?.get_aabb()));
        let Some(bounds) = boxes.reduce(Aabb::merge) else { return };
        self.reach = reach(bounds) * (1.0 + SWAY_MARGIN);

        // By part, its size, and by level, its coverage and its pieces.
        let mut parts = BTreeMap::<i64, (f64, BTreeMap<i64, (f64, Vec<Piece>)>)>::new();
        for node in nodes {
            // A scene that was imported without the add-on is one part with one level.
            let plan = node
                .has_meta("spinney_level")
                .then(|| node.get_meta("spinney_level").try_to::<VarDictionary>().ok())
                .flatten();
            let field = |key: &str| {
                plan.as_ref()
                    .and_then(|it| it.get(key)?.try_to_relaxed::<f64>().ok())
                    .unwrap_or(0.0)
            };
            let (_, levels) =
                parts.entry(field("part") as i64).or_insert((field("size"), BTreeMap::new()));
            let (_, pieces) =
                levels.entry(field("level") as i64).or_insert((field("coverage"), Vec::new()));
            pieces.extend(self.piece(&node, bounds.size.y));
        }
        for (size, levels) in parts.into_values() {
            let level = |(screen_coverage, pieces): &(f64, Vec<Piece>)| {
                let vertices: usize = pieces.iter().map(|it| count_vertices(&it.mesh)).sum();
                Level {
                    screen_coverage: *screen_coverage,
                    most_copies: MOST_VERTICES / vertices.max(1),
                }
            };
            self.parts.push(Part {
                size: if size > 0.0 { size } else { f64::INFINITY },
                levels: levels.values().map(level).collect(),
            });
            self.meshes.push(levels.into_values().map(|(_, pieces)| pieces).collect());
        }
    }

    /// A MultiMesh has only its mesh's materials, so those of the node go into a copy of the mesh.
    fn piece(&mut self, node: &Gd<MeshInstance3D>, height: f32) -> Option<Piece> {
        let mut mesh = node.get_mesh()?.duplicate_resource();
        let transform = scene_from(&node.clone().upcast());
        let mut wind = node
            .has_meta("spinney_wind")
            .then(|| try_load::<Script>(WIND).ok())
            .flatten()
            .map(|mut it| it.call("new", &[]));
        for surface in 0..mesh.get_surface_count() {
            let Some(mut material) = node.get_active_material(surface) else { continue };
            let arguments = vslice![material, height / transform.basis.col_a().length()];
            if let Some(swaying) = wind
                .as_mut()
                .and_then(|it| it.call("swaying", arguments).try_to::<Gd<ShaderMaterial>>().ok())
            {
                material = swaying.clone().upcast();
                self.swaying.push(swaying);
            }
            mesh.surface_set_material(surface, &material);
        }
        Some(Piece { mesh, transform, lod_bias: node.get_lod_bias() })
    }
}

fn count_vertices(mesh: &Gd<Mesh>) -> usize {
    let arrays = mesh.clone().try_cast::<godot::classes::ArrayMesh>();
    arrays.map_or(0, |it| {
        (0..it.get_surface_count()).map(|surface| it.surface_get_array_len(surface) as usize).sum()
    })
}

fn reach(bounds: Aabb) -> f32 {
    bounds.position.abs().coord_max(bounds.end().abs()).length()
}

/// Outside the tree there is no global transform.
fn scene_from(node: &Gd<Node>) -> Transform3D {
    let chain = std::iter::successors(Some(node.clone()), |it| it.get_parent());
    chain
        .filter_map(|it| it.try_cast::<Node3D>().ok())
        .fold(Transform3D::IDENTITY, |below, it| it.get_transform() * below)
}
