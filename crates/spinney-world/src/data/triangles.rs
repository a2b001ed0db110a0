//! The plain triangles of a built world.
//!
//! After the signature come the number of vertices as a `u32`, three `f64` for each, and three
//! `u32` indices for each triangle. All are little-endian.

use glam::DVec3;

use crate::HostError;

pub(crate) const EXTENSION: &str = "triangles";
const SIGNATURE: &[u8] = b"spinney triangles 1\n";

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<[DVec3; 3]>, HostError> {
    let body = bytes
        .strip_prefix(SIGNATURE)
        .ok_or("it is no file of triangles that this release reads")?;
    Ok(parse(body).ok_or("it is damaged or cut short")?)
}

fn parse(body: &[u8]) -> Option<Vec<[DVec3; 3]>> {
    let (count, rest) = body.split_first_chunk()?;
    let (vertices, indices) =
        rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(24)?)?;
    let vertices: &[[[u8; 8]; 3]] = vertices.as_chunks().0.as_chunks().0;
    let vertex = |index: [u8; 4]| {
        Some(DVec3::from(vertices.get(u32::from_le_bytes(index) as usize)?.map(f64::from_le_bytes)))
    };
    if !indices.len().is_multiple_of(12) {
        return None;
    }
    let triangles = indices.as_chunks().0.as_chunks().0.iter();
    triangles.map(|&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?])).collect()
}

#[cfg(feature = "rewrite")]
pub(crate) fn write(triangles: &[[DVec3; 3]]) -> Vec<u8> {
    let (mut places, mut vertices, mut indices) =
        (std::collections::HashMap::new(), Vec::new(), Vec::new());
    for corner in triangles.as_flattened() {
        let (bytes, next) = (corner.to_array().map(f64::to_le_bytes), places.len() as u32);
        let index = *places.entry(bytes).or_insert(next);
        if index == next {
            vertices.extend(bytes.as_flattened());
        }
        indices.extend(index.to_le_bytes());
    }
    [SIGNATURE, &(places.len() as u32).to_le_bytes(), &vertices, &indices].concat()
}
