//! Makes the meshes of generated levels of detail.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec4};
use spinney_mesh::{Obstacle, Surface};
use spinney_scene::{AlphaMode, Mesh, NodeId, Scene, Topology, Vertices};
use spinney_udp::{LevelKind, Simplify};

use crate::Diagnostic;
use crate::compile::budget::mesh_bytes;
use crate::compile::stage::{Generated, Stage};
use crate::compile::vertices;

/// What a change of 1 in a UV or a color costs, beside moving a vertex by the mesh's whole size.
const LOOK_WEIGHT: f32 = 0.1;
/// The same for a joint's weight.
const SKIN_WEIGHT: f32 = 0.5;
/// Values that differ by less than one such step in 1 are an exporter's rounding, and no seam.
const SEAM_STEPS: f32 = 16384.0;

/// Fills the stage's generated levels. Nodes that share a mesh and a request share the result.
pub(crate) fn generate(stage: &mut Stage<'_>) -> Result<(), Diagnostic> {
    // All the work is claimed before any is done, so that a refusal is quick.
    let (mut orders, mut claimed) = (Vec::new(), HashSet::new());
    for level in stage.manifest.mesh_groups.iter().flat_map(|group| &group.levels) {
        let LevelKind::Simplified(request) = &level.kind else { continue };
        for member in &level.meshes {
            let node = stage.node(&member.node);
            let Some(finest) = stage.scene[node].mesh().map(|it| it.mesh) else { continue };
            let cut_out = cut_out_primitives(&stage.scene, node);
            let key = (finest, request.ratio.to_bits(), request.max_error.to_bits(), cut_out);
            if claimed.insert(key.clone()) {
                stage.budget.claim("generated levels", cost(&stage.scene[finest]))?;
            }
            orders.push((node, level.level, request, key));
        }
    }

    let mut made = HashMap::new();
    for (node, level, request, key) in orders {
        let (mesh, error) = *made.entry(key).or_insert_with_key(|&(finest, _, _, ref cut_out)| {
            let (result, warning) = match reduce(&stage.scene[finest], request, cut_out) {
                Ok(Reduced { mut mesh, error, obstacle }) => {
                    mesh.name = format!("{}.lod{level}", mesh.name);
                    let warning =
                        obstacle.map(|it| shortfall(&stage.scene[finest], &mesh, request, it));
                    ((stage.scene.add_mesh(mesh), error), warning)
                }
                Err(cause) => ((finest, 0.0), Some(format!("cannot be generated: {cause}"))),
            };
            stage.warnings.extend(warning.map(|text| {
                Diagnostic::warning(format!("level {level} {text}"))
                    .at_node(&stage.scene[node].name)
            }));
            result
        });
        let error_meters = f64::from(error) * meters_per_unit(&stage.scene, node);
        stage.generated.insert((node, level), Generated { mesh, error_meters });
    }
    Ok(())
}

/// Each primitive is picked from the vertices of them all.
fn cost(mesh: &Mesh) -> usize {
    let vertices: usize = mesh.primitives.iter().map(|it| it.vertices().positions.len()).sum();
    mesh_bytes(mesh).saturating_add((vertices / 64).saturating_mul(mesh.primitives.len()))
}

struct Reduced {
    mesh: Mesh,
    error: f32,
    obstacle: Option<Obstacle>,
}

/// All primitives are reduced as one surface, so that their borders stay closed.
fn reduce(
    finest: &Mesh,
    request: &Simplify,
    cut_out: &[u32],
) -> Result<Reduced, spinney_mesh::Error> {
    let joined = Joined::new(finest);
    let mut surface = Surface::new(&joined.positions, &joined.triangles);
    (surface.normals, surface.seams) = (&joined.normals, &joined.seams);
    (surface.materials, surface.cut_out_materials) = (&joined.primitives, cut_out);
    surface.attributes = &joined.attributes;
    let result = spinney_mesh::simplify(&surface, request.ratio as f32, request.max_error as f32)?;

    let mut corners: Vec<Vec<u32>> = vec![Vec::new(); finest.primitives.len()];
    for triangle in &result.triangles {
        let source = result.sources[triangle[0] as usize];
        corners[joined.primitives[source as usize] as usize].extend(triangle);
    }
    let mut mesh = finest.clone();
    for ((primitive, corners), start) in mesh.primitives.iter_mut().zip(corners).zip(joined.starts)
    {
        if primitive.topology() == Topology::Triangles {
            let used = spinney_mesh::compact(&corners, result.sources.len())?;
            let kept = || used.sources.iter().map(|&vertex| vertex as usize);
            let sources: Vec<u32> = kept().map(|at| result.sources[at] - start).collect();
            let mut picked = primitive.vertices().select(&sources);
            picked.positions = kept().map(|at| result.positions[at]).collect();
            let slot = primitive.material_slot;
            *primitive = vertices::ordered(slot, Topology::Triangles, &picked, &used.indices);
        }
    }
    Ok(Reduced { mesh, error: result.error, obstacle: result.obstacle })
}

/// A mesh's primitives, end to end.
#[derive(Default)]
struct Joined {
    /// The first vertex of each primitive.
    starts: Vec<u32>,
    /// The primitive of each vertex.
    primitives: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    seams: Vec<u32>,
    attributes: [Vec<Vec4>; 4],
    triangles: Vec<[u32; 3]>,
}

impl Joined {
    fn new(mesh: &Mesh) -> Self {
        let all = || mesh.primitives.iter().flat_map(|it| it.vertices().positions.iter().copied());
        let extent = all().fold(Vec3::MIN, Vec3::max) - all().fold(Vec3::MAX, Vec3::min);
        let size = extent.max_element().max(f32::MIN_POSITIVE);
        let (mut joined, mut seams) = (Self::default(), HashMap::new());
        for (number, primitive) in (0..).zip(&mesh.primitives) {
            let (vertices, start) = (primitive.vertices(), joined.positions.len() as u32);
            joined.starts.push(start);
            joined.triangles.extend(primitive.triangles().iter().map(|it| it.map(|at| at + start)));
            joined.positions.extend(&vertices.positions);
            joined.normals.extend(&vertices.normals);
            joined.normals.resize(joined.positions.len(), Vec3::ZERO);
            joined.primitives.resize(joined.positions.len(), number);
            for (at, morph) in morph_summaries(vertices).into_iter().enumerate() {
                let uvs = vertices.uv_sets.iter().map(|set| set[at].extend(0.0).extend(0.0));
                let colors = vertices.color_sets.iter().map(|set| set[at]);
                let (skin, morph) = (skin_summary(vertices, at), morph / size);
                let look = [uvs.clone().next(), colors.clone().next()];
                let [uv, color] = look.map(|it| it.unwrap_or_default() * LOOK_WEIGHT);
                let values = [uv, color, skin * SKIN_WEIGHT, morph];
                joined.attributes.iter_mut().zip(values).for_each(|(set, it)| set.push(it));

                let handedness = vertices.tangents.get(at).map(|it| Vec4::splat(it.w));
                let all = uvs.chain(colors).chain([skin, morph]).chain(handedness);
                let key: Vec<_> = all.map(|it| (it * SEAM_STEPS).round().as_i64vec4()).collect();
                let next = seams.len() as u32;
                joined.seams.push(*seams.entry(key).or_insert(next));
            }
        }
        joined
    }
}

/// A vector for each joint or morph target, unlike its neighbors'. Weighted sums of these change
/// where the weights do, and fit any number of joints into four values.
fn signature(number: usize) -> Vec4 {
    let steps = Vec4::new(0.856_675, 0.733_892, 0.628_707, 0.538_597);
    (steps * (number + 1) as f32).fract() * 2.0 - 1.0
}

fn skin_summary(vertices: &Vertices, at: usize) -> Vec4 {
    let sets = vertices.influence_sets.iter();
    let influences = sets.flat_map(|set| set[at].joints.into_iter().zip(set[at].weights));
    influences.map(|(joint, weight)| signature(joint.into()) * weight).sum()
}

fn morph_summaries(vertices: &Vertices) -> Vec<Vec4> {
    let mut sums = vec![Vec4::ZERO; vertices.positions.len()];
    for (target, morph) in vertices.morphs.iter().enumerate() {
        for (&vertex, offset) in morph.vertices.iter().zip(&morph.positions) {
            sums[vertex as usize] += offset.extend(offset.length()) * signature(target);
        }
    }
    sums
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

fn shortfall(finest: &Mesh, reduced: &Mesh, request: &Simplify, obstacle: Obstacle) -> String {
    let cause = match obstacle {
        Obstacle::MaxError { needed } => format!(
            "fewer would move its surface by more than {} of its size; \
             raise `o3de.default.lod.error` to {}, or generate fewer levels",
            request.max_error,
            ((f64::from(needed) * 1000.0).ceil() / 1000.0).min(1.0)
        ),
        Obstacle::Seams => {
            "UV seams, color edges, material borders or loose pieces hold the rest; \
                            join them, or model this level"
                .to_owned()
        }
        _ => "so few cannot hold its shape; generate fewer levels, \
              or raise `o3de.default.lod.ratio`"
            .to_owned(),
    };
    let target = (finest.triangle_count() as f64 * request.ratio).ceil();
    format!("has {} triangles where {target} were asked for: {cause}", reduced.triangle_count())
}
