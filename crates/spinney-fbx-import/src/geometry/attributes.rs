//! Normals, tangents, UVs and colors, corner by corner.

use glam::{DAffine3, DMat3, DVec3, DVec4, Vec2, Vec3, Vec4};
use spinney_fbx::Record;
use spinney_scene::{Vertices, Warning};

use super::layer::{Layer, PerCorner, elements, uv_elements};
use super::normals;
use super::polygons::Polygons;
use crate::{Error, parallel};

/// The elements of a geometry but its normals, decoded but not yet matched with its polygons.
pub(super) struct Layers {
    tangents: Option<Layer<Vec3>>,
    binormals: Option<Layer<Vec3>>,
    uv_sets: Vec<Layer<Vec2>>,
    color_sets: Vec<Layer<Vec4>>,
}

impl Layers {
    pub(super) fn decode(geometry: Record<'_>, scene_from_file: DAffine3) -> Result<Self, Error> {
        let tangents = of_first_uv_set(geometry, "LayerElementTangent", "Tangents");
        let binormals =
            tangents.and(of_first_uv_set(geometry, "LayerElementBinormal", "Binormals"));
        // An image's origin is at the bottom in FBX, and at the top in a scene.
        let flip = |[u, v]: [f64; 2]| Vec2::new(u as f32, (1.0 - v) as f32);
        let color = |color| DVec4::from_array(color).as_vec4();
        Ok(Self {
            tangents: directions(tangents, ["Tangents", "TangentsIndex"], scene_from_file.matrix3)?,
            binormals: directions(
                binormals,
                ["Binormals", "BinormalsIndex"],
                scene_from_file.matrix3,
            )?,
            uv_sets: (uv_elements(geometry).into_iter())
                .map(|element| Layer::decode(element, ["UV", "UVIndex"], flip))
                .chain(geometry.children_named("GeometryUVInfo").map(|element| {
                    Layer::decode(element, ["TextureUV", "TextureUVVerticeIndex"], flip)
                }))
                .collect::<Result<_, _>>()?,
            color_sets: (elements(geometry, "LayerElementColor", "Colors").into_iter())
                .map(|element| Layer::decode(element, ["Colors", "ColorIndex"], color))
                .collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn set_count(&self) -> usize {
        self.uv_sets.len() + self.color_sets.len()
    }
}

pub(super) fn decode_normals(
    geometry: Record<'_>,
    scene_from_file: DAffine3,
) -> Result<Option<Layer<Vec3>>, Error> {
    // Before version 6000 there are no elements, and the normals lie in the mesh itself.
    let element = elements(geometry, "LayerElementNormal", "Normals")
        .first()
        .copied()
        .or(geometry.child("Normals").map(|_| geometry));
    directions(element, ["Normals", "NormalsIndex"], normal_matrix(scene_from_file.matrix3))
}

fn directions(
    element: Option<Record<'_>>,
    names: [&'static str; 2],
    matrix: DMat3,
) -> Result<Option<Layer<Vec3>>, Error> {
    let convert = |direction| (matrix * DVec3::from(direction)).normalize_or_zero().as_vec3();
    element.map(|element| Layer::decode(element, names, convert)).transpose()
}

/// The inverse transpose, but for its length. Unlike that, it exists for a flattening matrix too.
pub(crate) fn normal_matrix(matrix: DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum()
}

/// Each UV set may have its own tangents. A `Layer` record ties them together.
fn of_first_uv_set<'a>(geometry: Record<'a>, kind: &str, values: &str) -> Option<Record<'a>> {
    let candidates = elements(geometry, kind, values);
    let number_in = |layer: Record<'_>, kind: &str| {
        let is_of_kind = |member: &Record<'_>| {
            member.child("Type").and_then(Record::text).is_some_and(|found| found == kind)
        };
        layer.children().find(is_of_kind)?.child("TypedIndex")?.integer()
    };
    let first_uv_set = elements(geometry, "LayerElementUV", "UV").first()?.integer();
    let layer = geometry
        .children_named("Layer")
        .find(|&layer| number_in(layer, "LayerElementUV") == first_uv_set);
    match layer {
        Some(layer) => {
            let number = number_in(layer, kind);
            candidates.into_iter().find(|element| element.integer() == number)
        }
        None => candidates.first().copied(),
    }
}

pub(super) struct Attributes {
    normals: PerCorner<Vec3>,
    tangents: Option<PerCorner<Vec4>>,
    uv_sets: Vec<PerCorner<Vec2>>,
    color_sets: Vec<PerCorner<Vec4>>,
}

impl Attributes {
    pub(super) fn new(
        geometry: Record<'_>,
        normals: Option<Layer<Vec3>>,
        layers: Layers,
        polygons: &Polygons,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, Error> {
        let corners = 0..polygons.corner_points.len() as u32;
        let mut directions =
            |layer: Option<Layer<Vec3>>| layer?.resolve(polygons, Vec3::ZERO, warnings);
        let normals = match directions(normals) {
            Some(stored) if !stored.has(Vec3::ZERO, polygons) => stored,
            stored => {
                let made = normals::generate(geometry, polygons)?;
                let pick = |(corner, made): (u32, Vec3)| {
                    let stored = stored.as_ref().map(|stored| stored.get(corner));
                    stored.filter(|&normal| normal != Vec3::ZERO).unwrap_or(made)
                };
                PerCorner::direct((0..).zip(made).map(pick).collect())
            }
        };
        let binormals = directions(layers.binormals);
        let tangents = directions(layers.tangents).map(|tangents| {
            let usual_sign = if polygons.is_mirrored { -1.0 } else { 1.0 };
            let signed = |corner: u32| {
                let (normal, tangent) = (normals.get(corner), tangents.get(corner));
                let tangent =
                    if tangent == Vec3::ZERO { normal.any_orthonormal_vector() } else { tangent };
                let agreement = binormals
                    .as_ref()
                    .map(|binormals| normal.cross(tangent).dot(binormals.get(corner)));
                tangent.extend(agreement.filter(|&dot| dot != 0.0).map_or(usual_sign, f32::signum))
            };
            PerCorner::direct(corners.map(signed).collect())
        });
        let uv_sets = (layers.uv_sets.into_iter())
            .filter_map(|layer| layer.resolve(polygons, Vec2::Y, warnings))
            .collect();
        let color_sets = (layers.color_sets.into_iter())
            .filter_map(|layer| layer.resolve(polygons, Vec4::ONE, warnings))
            .collect();
        Ok(Self { normals, tangents, uv_sets, color_sets })
    }

    /// How many arrays a primitive gets, at most.
    pub(super) fn array_count(&self) -> usize {
        3 + self.uv_sets.len() + self.color_sets.len()
    }

    /// Whether two corners at one point can be one vertex.
    #[inline(always)]
    pub(super) fn agree(&self, a: u32, b: u32) -> bool {
        self.normals.get(a) == self.normals.get(b)
            && self.uv_sets.iter().all(|uvs| uvs.get(a) == uvs.get(b))
            && self.tangents.as_ref().is_none_or(|tangents| tangents.get(a) == tangents.get(b))
            && self.color_sets.iter().all(|colors| colors.get(a) == colors.get(b))
    }

    /// A vertex for each of `corners`.
    pub(super) fn gather(&self, polygons: &Polygons, corners: &[u32]) -> Vertices {
        let position = |&corner: &u32| polygons.position(corner as usize).as_vec3();
        let ((positions, uv_sets), normals) = parallel::join(
            corners.len() * size_of::<Vec3>(),
            || {
                (
                    corners.iter().map(position).collect(),
                    self.uv_sets.iter().map(|set| set.gather(corners)).collect(),
                )
            },
            || self.normals.gather(corners),
        );
        let mut vertices = Vertices::new(positions);
        (vertices.normals, vertices.uv_sets) = (normals, uv_sets);
        vertices.tangents =
            self.tangents.as_ref().map(|set| set.gather(corners)).unwrap_or_default();

        vertices.color_sets = self.color_sets.iter().map(|set| set.gather(corners)).collect();
        vertices
    }
}
