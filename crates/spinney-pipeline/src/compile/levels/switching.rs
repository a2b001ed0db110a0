//! Decides which generated levels are worth having, and where each takes over.

use glam::DVec3;
use spinney_udp::{Level, MeshGroup};

use crate::Diagnostic;
use crate::compile::stage::{Generated, Stage};

/// A level takes over where its error is this share of the screen's height: 2 pixels of 1080.
const ERROR_ON_SCREEN: f64 = 2.0 / 1080.0;
/// A level with more than this share of the triangles of the one before is left out.
const MOST_KEPT: f64 = 0.8;
/// A level is drawn at least until the part has shrunk to this share of its size on screen.
const LEAST_RANGE: f64 = 0.75;

/// A level that the products have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kept<'a> {
    pub(crate) level: &'a Level,
    /// Its number in the products, which closes the gaps of levels that were left out.
    pub(crate) number: u8,
    pub(crate) screen_coverage: f64,
}

/// The levels of a group, finest first. A generated one that has not been made is left out.
pub(crate) fn kept<'a>(
    stage: &Stage<'_>,
    group: &'a MeshGroup,
) -> Result<Vec<Kept<'a>>, Diagnostic> {
    let (mut kept, mut diagonal) = (Vec::<Kept<'a>>::new(), None);
    let (mut left_out, mut last_triangles) = (0, 0);
    let (mut ceiling, mut asked) = (1.0_f64, 1.0);
    for level in &group.levels {
        let mut takes_over = std::mem::replace(&mut asked, level.screen_coverage);
        let triangles = triangle_count(stage, level);
        if !level.is_authored() {
            if triangles == 0 || triangles as f64 > MOST_KEPT * last_triangles as f64 {
                left_out += 1;
                continue;
            }
            let diagonal = match diagonal {
                Some(known) => known,
                None => *diagonal.insert(diagonal_meters(stage, &group.levels[0])?),
            };
            for made in generated(stage, level) {
                takes_over = takes_over.min(coverage(made, level.level, diagonal)).min(ceiling);
            }
        }
        if let Some(before) = kept.last_mut() {
            before.screen_coverage = takes_over;
            ceiling = rounded(takes_over * LEAST_RANGE);
        }
        kept.push(Kept { level, number: level.level - left_out, screen_coverage: 0.0 });
        last_triangles = triangles;
    }
    if let Some(last) = kept.last_mut() {
        last.screen_coverage = asked;
    }
    Ok(kept)
}

fn generated<'a>(stage: &'a Stage<'_>, level: &'a Level) -> impl Iterator<Item = &'a Generated> {
    level.meshes.iter().filter_map(|it| stage.generated.get(&(stage.node(&it.node), level.level)))
}

fn triangle_count(stage: &Stage<'_>, level: &Level) -> usize {
    let scene = &stage.scene;
    if level.is_authored() {
        let instances = level.meshes.iter().filter_map(|it| scene[stage.node(&it.node)].mesh());
        instances.map(|instance| scene[instance.mesh].triangle_count()).sum()
    } else {
        generated(stage, level).map(|made| scene[made.mesh].triangle_count()).sum()
    }
}

/// The coverage below which one mesh's level may be drawn.
fn coverage(made: &Generated, level: u8, diagonal_meters: f64) -> f64 {
    match made.solid_error_meters {
        // Leaves move on purpose, so they switch where an artist's levels would.
        Some(solid) => rounded(ERROR_ON_SCREEN * diagonal_meters / solid)
            .min(0.5_f64.powi(i32::from(level) + 1)),
        None => rounded(ERROR_ON_SCREEN * diagonal_meters / made.error_meters),
    }
}

/// To what a reader of the prefab cares about.
fn rounded(coverage: f64) -> f64 {
    (coverage * 1e5).round() / 1e5
}

fn diagonal_meters(stage: &Stage<'_>, finest: &Level) -> Result<f64, Diagnostic> {
    let (mut least, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for node in finest.meshes.iter().map(|member| stage.node(&member.node)) {
        let scene = &stage.scene;
        let (Some(instance), Some(pose)) = (scene[node].mesh(), scene.rest_pose(node)) else {
            continue;
        };
        for primitive in &scene[instance.mesh].primitives {
            stage.budget.claim("generated levels", primitive.vertices().positions.len() / 8)?;
            for point in pose.positions(primitive.vertices()) {
                (least, most) = (least.min(point), most.max(point));
            }
        }
    }
    Ok(least.distance(most))
}
