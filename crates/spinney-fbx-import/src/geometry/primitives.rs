//! Polygons as indexed primitives, one for each material slot.

use std::collections::BTreeMap;

use glam::DVec3;
use spinney_scene::{Primitive, Topology, Vertices};

use super::attributes::Attributes;
use super::polygons::Polygons;
use super::triangulate::Triangulator;
use super::weld::Welder;
use crate::Error;
use crate::cost::{ACCESSOR_BYTES, Meter};
use crate::deform::Deformers;

/// The polygons of one primitive, cut up but not yet welded.
pub(super) struct Faces {
    topology: Topology,
    slot: u32,
    members: Vec<u32>,
    /// The primitive's indices, each as a place in its own polygon.
    places: Vec<u32>,
}

impl Faces {
    pub(super) fn of(polygons: &Polygons, slots: &[u32]) -> Vec<Self> {
        let mut groups = BTreeMap::<(usize, u32), Vec<u32>>::new();
        for (polygon, corners) in polygons.iter().enumerate() {
            let slot = slots.get(polygon).copied().unwrap_or(0);
            groups.entry((3 - corners.len().min(3), slot)).or_default().push(polygon as u32);
        }
        let (mut triangulator, mut outline) = (Triangulator::default(), Vec::<DVec3>::new());
        let cut = |((rank, slot), members): ((usize, u32), Vec<u32>)| {
            let all = members.iter().map(|&polygon| polygons.corners(polygon as usize));
            let mut places = Vec::with_capacity(all.clone().map(|it| index_count(it.len())).sum());
            for corners in all {
                if corners.len() <= 3 {
                    places.extend(0..corners.len() as u32);
                    continue;
                }
                outline.clear();
                outline.extend(corners.map(|corner| polygons.position(corner)));
                places.extend_from_slice(triangulator.triangulate(&outline).as_flattened());
            }
            // Polygons of one and two corners are loose points and edges.
            let topology = [Topology::Triangles, Topology::Lines, Topology::Points][rank];
            Self { topology, slot, members, places }
        };
        groups.into_iter().map(cut).collect()
    }
}

fn index_count(corners: usize) -> usize {
    if corners <= 3 { corners } else { 3 * (corners - 2) }
}

pub(super) fn build(
    polygons: &Polygons,
    faces: Vec<Faces>,
    attributes: &Attributes,
    deformers: &Deformers<'_>,
    meter: &Meter,
) -> Result<Vec<Primitive>, Error> {
    if polygons.len() == 0 {
        return Ok(point_cloud(polygons, deformers, meter)?.into_iter().collect());
    }
    let (mut welder, mut vertices) = (Welder::new(polygons.points.len()), Vec::<u32>::new());
    let build_one = |Faces { topology, slot, members, places: mut indices }| {
        meter.claim(attributes.array_count() + 1, ACCESSOR_BYTES)?;
        let mut done = 0;
        for polygon in members {
            vertices.clear();
            vertices.extend(polygons.corners(polygon as usize).map(|corner| {
                let (point, corner) = (polygons.corner_points[corner], corner as u32);
                welder.vertex(corner, point, |other| attributes.agree(corner, other))
            }));
            let places = &mut indices[done..][..index_count(vertices.len())];
            places.iter_mut().for_each(|place| *place = vertices[*place as usize]);
            done += places.len();
        }
        if polygons.is_mirrored && topology == Topology::Triangles {
            indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        let corners = welder.finish();
        let mut vertices = attributes.gather(polygons, &corners);
        deformers.apply(
            corners.iter().map(|&corner| polygons.corner_points[corner as usize]),
            &mut vertices,
            meter,
        )?;
        if topology != Topology::Triangles {
            (vertices.normals, vertices.tangents) = Default::default();
        }
        let mut primitive =
            Primitive::new(topology, vertices, indices).expect("the welder gave the indices");
        primitive.material_slot = slot as usize;
        Ok(primitive)
    };
    faces.into_iter().map(build_one).collect()
}

fn point_cloud(
    polygons: &Polygons,
    deformers: &Deformers<'_>,
    meter: &Meter,
) -> Result<Option<Primitive>, Error> {
    let positions: Vec<_> = polygons.points.iter().map(|point| point.as_vec3()).collect();
    let indices: Vec<u32> = (0..positions.len() as u32).collect();
    let mut vertices = Vertices::new(positions);
    deformers.apply(indices.iter().copied(), &mut vertices, meter)?;
    let cloud = Primitive::new(Topology::Points, vertices, indices).ok();
    Ok(cloud.filter(|cloud| !cloud.indices().is_empty()))
}
