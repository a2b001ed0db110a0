//! Takes out the UV seams that nobody can see, and that would keep a mesh from being reduced.
//!
//! Low-poly art takes flat colors from a palette, or has no texture at all.

use std::collections::{HashMap, HashSet};

use glam::{IVec2, Vec2, Vec4};
use spinney_scene::{ImageId, Material, Primitive, UvTransform};
use spinney_texture::Swatches;

use crate::compile::materials::resolved_path;

/// Specks that are nearer than this are taken to be on one swatch.
const SWATCH: f32 = 1.0 / 64.0;
/// A face is a speck if, at its density, the whole mesh would span less of the texture than this.
const SPECK_DENSITY: f32 = 0.1;
/// A tool that writes texel centers gives each of its colors to at least this many faces.
const FACES_TO_A_COLOR: usize = 8;

/// What a primitive's first UV set is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum UvUse {
    Unknown,
    /// Its material has no texture, and stands for no engine material.
    Nothing,
    /// It addresses this picture alone.
    Color(ImageId),
}

impl UvUse {
    pub(super) fn of(material: Option<&Material>) -> Self {
        let Some(material) = material.filter(|it| resolved_path(it).is_none()) else {
            return Self::Unknown;
        };
        match (material.maps().count(), material.base_color_map) {
            (0, _) if material.source_images.is_empty() => Self::Nothing,
            (1, Some(map)) if map.uv_set == 0 && map.transform == UvTransform::IDENTITY => {
                Self::Color(map.image)
            }
            _ => Self::Unknown,
        }
    }
}

/// What is known of the picture that a primitive's first UV set addresses.
#[derive(Clone, Copy)]
pub(super) enum Painting<'a> {
    Unknown,
    None,
    Palette(&'a Swatches),
}

/// For each vertex, a value that should change little, and one that differs across a seam.
pub(super) fn looks(
    primitive: &Primitive,
    uvs: &[Vec2],
    painting: Painting<'_>,
    size: f32,
) -> Vec<[Vec4; 2]> {
    let as_uv = |uv: Vec2| [uv.extend(0.0).extend(0.0); 2];
    let palette = match painting {
        Painting::Unknown => {
            return snap_specks(primitive, uvs, size).into_iter().map(as_uv).collect();
        }
        Painting::None => return vec![[Vec4::ZERO; 2]; uvs.len()],
        Painting::Palette(palette) => palette,
    };
    let mut swatches: Vec<_> = uvs.iter().map(|&uv| palette.at(uv)).collect();
    // A face that reaches over several swatches shows their edges.
    for triangle in primitive.triangles() {
        let [a, b, c] = triangle.map(|vertex| palette.at(uvs[vertex as usize]).map(|it| it.0));
        if a != b || b != c {
            triangle.iter().for_each(|&vertex| swatches[vertex as usize] = None);
        }
    }
    let look = |(swatch, &uv): (Option<(u32, [u8; 4])>, &Vec2)| match swatch {
        Some((number, color)) => {
            [Vec4::from(color.map(f32::from)) / 255.0, Vec4::Z * (number + 1) as f32]
        }
        None => as_uv(uv),
    };
    swatches.into_iter().zip(uvs).map(look).collect()
}

/// Artists shrink faces to specks and drop them on a swatch. This puts those of one swatch at one
/// point, without a look at the picture. `size` is that of the mesh.
fn snap_specks(primitive: &Primitive, uvs: &[Vec2], size: f32) -> Vec<Vec2> {
    let positions = &primitive.vertices().positions;
    let (mut is_speck, mut speck_count) = (vec![true; uvs.len()], 0);
    for triangle in primitive.triangles() {
        let [a, b, c] = triangle.map(|vertex| vertex as usize);
        let span = uvs[a].distance(uvs[b]).max(uvs[a].distance(uvs[c]));
        let length = positions[a].distance(positions[b]).max(positions[a].distance(positions[c]));
        if span < SWATCH && span * size <= SPECK_DENSITY * length {
            speck_count += 1;
        } else {
            [is_speck[a], is_speck[b], is_speck[c]] = [false; 3];
        }
    }
    let specks = || (0..uvs.len()).filter(|&vertex| is_speck[vertex]);
    let points: HashSet<_> =
        specks().map(|vertex| uvs[vertex].to_array().map(f32::to_bits)).collect();
    let mut snapped = uvs.to_vec();
    // Then each point is a color of its own, however near the next: a voxel palette has 256 in a row.
    if points.len() * FACES_TO_A_COLOR <= speck_count {
        return snapped;
    }
    let mut firsts = HashMap::<IVec2, Vec2>::new();
    for vertex in specks() {
        let (uv, cell) = (uvs[vertex], (uvs[vertex] / SWATCH).floor().as_ivec2());
        let around = (0..9).map(|at| cell.saturating_add(IVec2::new(at % 3 - 1, at / 3 - 1)));
        let mut near = around.filter_map(|cell| firsts.get(&cell).copied());
        let first = near.find(|first| (*first - uv).abs().max_element() < SWATCH);
        snapped[vertex] = first.unwrap_or_else(|| *firsts.entry(cell).or_insert(uv));
    }
    snapped
}
