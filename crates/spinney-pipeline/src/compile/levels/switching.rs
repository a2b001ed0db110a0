//! Decides which generated levels are worth having, and where each takes over.

use spinney_udp::{Level, LevelKind, MeshGroup};

use crate::compile::stage::{Generated, Stage};

/// A level takes over where its error is this share of the screen's height: 2 pixels of 1080.
const ERROR_ON_SCREEN: f64 = 2.0 / 1080.0;
/// A level with more than this share of the triangles of the one before is left out.
const MOST_KEPT: f64 = 0.8;
/// A level is drawn at least until the part has shrunk to this share of its size on screen.
const LEAST_RANGE: f64 = 0.75;
/// An impostor of 256 pixels takes over at 1/16 of the screen, where its views are about as wide
/// as they are drawn.
const IMPOSTOR_COVERAGE_PER_PIXEL: f64 = 1.0 / 4096.0;

/// A level that the products have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kept<'a> {
    pub(crate) level: &'a Level,
    /// Its number in the products, which closes the gaps of levels that were left out.
    pub(crate) number: u8,
    pub(crate) screen_coverage: f64,
}

/// The levels of a group, finest first. A generated one that has not been made is left out.
/// `diagonal` is that of the finest level's box, in meters.
pub(crate) fn kept<'a>(stage: &Stage<'_>, group: &'a MeshGroup, diagonal: f64) -> Vec<Kept<'a>> {
    let mut kept = Vec::<Kept<'a>>::new();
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
            if let LevelKind::Impostor(impostor) = &level.kind {
                let sharp = f64::from(impostor.size) * IMPOSTOR_COVERAGE_PER_PIXEL;
                takes_over = takes_over.min(sharp).min(ceiling);
            }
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
    kept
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
        let meshes = generated(stage, level)
            .map(|made| made.mesh)
            .chain(stage.impostor(level).map(|it| it.mesh));
        meshes.map(|mesh| scene[mesh].triangle_count()).sum()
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
