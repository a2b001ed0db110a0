//! Makes the meshes of generated levels of detail.

pub(crate) mod impostors;
mod joins;
mod palette;
mod reduce;
pub(crate) mod switching;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use rayon::prelude::*;
use spinney_mesh::Obstacle;
use spinney_scene::{AlphaMode, Limits, Mesh, MeshId, NodeId, Scene};
use spinney_texture::Swatches;
use spinney_udp::{LevelKind, Simplify};

use self::palette::{Painting, UvUse};
use self::reduce::{Reduced, reduce};
use crate::Diagnostic;
use crate::compile::budget::mesh_bytes;
use crate::compile::stage::{Generated, Stage};

/// A mesh with fewer triangles is cheap to draw, so it is no news that it has no levels.
const WORTH_A_WARNING: usize = 1000;
/// A level with up to this many times the triangles that were asked for has met its goal.
const NEAR_ENOUGH: f64 = 1.15;

/// One level of one mesh. Nodes that share the mesh and the request share it.
struct Job<'a> {
    finest: MeshId,
    level: u8,
    request: &'a Simplify,
    cut_out: Vec<u32>,
    /// For each primitive.
    uv_uses: Vec<UvUse>,
    nodes: Vec<NodeId>,
}

/// Fills the stage's generated levels. `source` still has the pictures of shared textures.
pub(crate) fn generate(
    stage: &mut Stage<'_>,
    source: &Scene,
    limits: &Limits,
) -> Result<(), Diagnostic> {
    let jobs = jobs(stage)?;
    if jobs.is_empty() {
        return Ok(());
    }
    let shared = joins::shared_vertices(stage)?;
    let scene = &stage.scene;
    let palettes: HashMap<_, _> =
        source.images().map(|(id, it)| (id, (it, OnceLock::new()))).collect();
    let painting = |uv_use: &UvUse| match uv_use {
        UvUse::Unknown => Painting::Unknown,
        UvUse::Nothing => Painting::None,
        UvUse::Color(id) => {
            let swatches = palettes.get(id).and_then(|(image, swatches)| {
                swatches.get_or_init(|| Swatches::of(image.data.clone()?, limits)).as_ref()
            });
            swatches.map_or(Painting::Unknown, Painting::Palette)
        }
    };
    let run = |job: &Job<'_>| {
        let locked: Vec<u32> = shared.get(&job.finest).into_iter().flatten().copied().collect();
        let finest = &scene[job.finest];
        let strict = reduce(finest, job.request, &job.cut_out, &locked, &[])?;
        // A game may yet put another texture on the UVs, so their seams go only where they must.
        let count = strict.mesh.triangle_count();
        if count as f64 <= NEAR_ENOUGH * job.request.ratio * finest.triangle_count() as f64 {
            return Ok(strict);
        }
        let paintings: Vec<_> = job.uv_uses.iter().map(painting).collect();
        if paintings.iter().all(|it| matches!(it, Painting::Unknown)) {
            return Ok(strict);
        }
        let loose = reduce(finest, job.request, &job.cut_out, &locked, &paintings)?;
        Ok(if loose.mesh.triangle_count() < count { loose } else { strict })
    };
    let results: Vec<_> = jobs.par_iter().map(run).collect();

    for (job, result) in jobs.iter().zip(results) {
        let finest = &stage.scene[job.finest];
        if let Some(text) = shortfall(finest, job, &result) {
            stage.warnings.push(Diagnostic::warning(text).at_node(&stage.scene[job.nodes[0]].name));
        }
        let (mesh, error, solid_error) = match result {
            Ok(mut reduced) if reduced.mesh.triangle_count() < finest.triangle_count() => {
                reduced.mesh.name = format!("{}.lod{}", finest.name, job.level);
                (stage.scene.add_mesh(reduced.mesh), reduced.error, reduced.solid_error)
            }
            _ => (job.finest, 0.0, 0.0),
        };
        let is_surely_foliage = !job.cut_out.is_empty() || job.request.foliage == Some(true);
        for &node in &job.nodes {
            let scale = meters_per_unit(&stage.scene, node);
            let solid_error_meters =
                (is_surely_foliage && solid_error < error).then(|| f64::from(solid_error) * scale);
            let made =
                Generated { mesh, error_meters: f64::from(error) * scale, solid_error_meters };
            stage.generated.insert((node, job.level), made);
        }
    }
    Ok(())
}

/// All the work is claimed before any is done, so that a refusal is quick.
fn jobs<'a>(stage: &Stage<'a>) -> Result<Vec<Job<'a>>, Diagnostic> {
    let (mut jobs, mut places) = (Vec::<Job<'a>>::new(), HashMap::new());
    for level in stage.manifest.mesh_groups.iter().flat_map(|group| &group.levels) {
        let LevelKind::Simplified(request) = &level.kind else { continue };
        for member in &level.meshes {
            let node = stage.node(&member.node);
            let Some(finest) = stage.scene[node].mesh().map(|it| it.mesh) else { continue };
            let cut_out = cut_out_primitives(&stage.scene, node);
            let numbers = [request.ratio, request.max_error].map(f64::to_bits);
            let uv_uses = uv_uses(&stage.scene, node);
            let key =
                (finest, level.level, numbers, request.foliage, cut_out.clone(), uv_uses.clone());
            let place = *places.entry(key).or_insert(jobs.len());
            if place == jobs.len() {
                stage.budget.claim("generated levels", cost(&stage.scene[finest]))?;
                jobs.push(Job {
                    finest,
                    level: level.level,
                    request,
                    cut_out,
                    uv_uses,
                    nodes: Vec::new(),
                });
            }
            jobs[place].nodes.push(node);
        }
    }
    Ok(jobs)
}

/// Each primitive is picked from the vertices of them all.
fn cost(mesh: &Mesh) -> usize {
    let vertices: usize = mesh.primitives.iter().map(|it| it.vertices().positions.len()).sum();
    mesh_bytes(mesh).saturating_add((vertices / 64).saturating_mul(mesh.primitives.len()))
}

fn uv_uses(scene: &Scene, node: NodeId) -> Vec<UvUse> {
    let Some(instance) = scene[node].mesh() else { return Vec::new() };
    // Another variant may paint the same UVs with any picture.
    let varied: HashSet<usize> = instance.variants.iter().map(|it| it.slot).collect();
    let material = |slot: usize| instance.material(slot).filter(|_| !varied.contains(&slot));
    let slots = scene[instance.mesh].primitives.iter().map(|it| material(it.material_slot));
    slots.map(|material| UvUse::of(material.map(|id| &scene[id]))).collect()
}

fn cut_out_primitives(scene: &Scene, node: NodeId) -> Vec<u32> {
    let Some(instance) = scene[node].mesh() else { return Vec::new() };
    let is_cut_out = |slot: usize| {
        instance.material(slot).map(|id| &scene[id]).is_some_and(|material| {
            matches!(material.alpha_mode, AlphaMode::Mask { .. }) || material.opacity_map.is_some()
        })
    };
    let primitives = (0..).zip(&scene[instance.mesh].primitives);
    primitives.filter(|(_, it)| is_cut_out(it.material_slot)).map(|(number, _)| number).collect()
}

/// The most that the scene, at rest, stretches the node's mesh.
fn meters_per_unit(scene: &Scene, node: NodeId) -> f64 {
    let Some(instance) = scene[node].mesh() else { return 1.0 };
    let world_from_mesh = match instance.skin.and_then(|skin| scene[skin].joints.first()) {
        Some(joint) => scene.world_from_local(joint.node) * joint.joint_from_mesh,
        None => scene.world_from_local(node) * instance.offset.to_affine(),
    };
    (0..3).map(|axis| world_from_mesh.matrix3.col(axis).length()).fold(0.0, f64::max)
}

/// Only the first level is judged: that the last ones reach a mesh's limits is usual.
fn shortfall(
    finest: &Mesh,
    job: &Job<'_>,
    result: &Result<Reduced, spinney_mesh::Error>,
) -> Option<String> {
    if job.level != 1 || finest.triangle_count() < WORTH_A_WARNING {
        return None;
    }
    let reduced = match result {
        Ok(reduced) => reduced,
        Err(cause) => return Some(format!("levels cannot be generated: {cause}")),
    };
    let cause = match reduced.obstacle? {
        Obstacle::MaxError { needed } => format!(
            "fewer would move its surface by more than {} of its size; \
             raise `o3de.default.lod.error` to about {}",
            job.request.max_error,
            ((f64::from(needed) * 1000.0).ceil() / 1000.0).min(1.0)
        ),
        Obstacle::Seams => {
            "UV seams, color edges, material borders or loose pieces hold the rest; \
             join them, or model its levels"
                .to_owned()
        }
        _ => "so few cannot hold its shape; raise `o3de.default.lod.ratio`".to_owned(),
    };
    let target = (finest.triangle_count() as f64 * job.request.ratio).ceil();
    let count = reduced.mesh.triangle_count();
    Some(format!("level 1 has {count} triangles where {target} were asked for: {cause}"))
}
