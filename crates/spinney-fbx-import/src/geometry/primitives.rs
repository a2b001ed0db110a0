//! Polygons as indexed primitives, one for each material slot.

use glam::DVec3;
use spinney_scene::{Primitive, Topology, Vertices};

use super::attributes::Attributes;
use super::polygons::Polygons;
use super::triangulate::Triangulator;
use super::weld::Welder;
use crate::Error;
use crate::cost::{ACCESSOR_BYTES, Meter};
use crate::deform::Deformers;

pub(super) fn build(
    polygons: &Polygons,
    attributes: &Attributes,
    deformers: &Deformers<'_>,
    slots: &[u32],
    meter: &Meter,
) -> Result<Vec<Primitive>, Error> {
    if polygons.len() == 0 {
        return Ok(point_cloud(polygons, deformers, meter)?.into_iter().collect());
    }
    // Polygons of one and two corners are loose points and edges.
    let group = |&polygon: &u32| {
        let slot = slots.get(polygon as usize).copied().unwrap_or(0);
        (3 - polygons.corners(polygon as usize).len().min(3), slot)
    };
    let mut order: Vec<u32> = (0..polygons.len() as u32).collect();
    order.sort_by_key(group);

    let mut welder = Welder::new(polygons.points.len());
    let mut triangulator = Triangulator::default();
    let (mut outline, mut vertices): (Vec<DVec3>, Vec<u32>) = Default::default();
    let build_one = |members: &[u32]| {
        meter.claim(attributes.array_count() + 1, ACCESSOR_BYTES)?;
        let (rank, slot) = group(&members[0]);
        let topology = [Topology::Triangles, Topology::Lines, Topology::Points][rank];
        let mut indices = Vec::with_capacity(3 * members.len());
        for &polygon in members {
            let corners = polygons.corners(polygon as usize);
            vertices.clear();
            vertices.extend(corners.clone().map(|corner| {
                let (point, corner) = (polygons.corner_points[corner], corner as u32);
                welder.vertex(corner, point, |other| attributes.agree(corner, other))
            }));
            if corners.len() <= 3 {
                indices.extend_from_slice(&vertices);
                continue;
            }
            outline.clear();
            outline.extend(corners.map(|corner| polygons.position(corner)));
            let places = triangulator.triangulate(&outline).as_flattened();
            indices.extend(places.iter().map(|&place| vertices[place as usize]));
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
    order.chunk_by(|a, b| group(a) == group(b)).map(build_one).collect()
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
