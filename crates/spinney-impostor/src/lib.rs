//! Bakes meshes into an impostor: three crossed cards and one that lies flat.
//!
//! ```
//! use glam::Vec3;
//! use spinney_scene::{Content, Mesh, MeshInstance, Node, Primitive, Scene, Topology, Vertices};
//!
//! let sail = Vertices::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y]);
//! let sail = Primitive::new(Topology::Triangles, sail, vec![0, 1, 2]).unwrap();
//! let mut scene = Scene::default();
//! let mut node = Node::new("sail");
//! node.content = Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::new("sail", vec![sail]))));
//! let node = scene.add_node(None, node);
//!
//! let request = spinney_impostor::Request { anchor: node, nodes: &[node], size: 64, turn: 0.0 };
//! let impostor = spinney_impostor::bake(&scene, &Default::default(), &request).unwrap();
//! assert!(impostor.mesh.triangle_count() <= 16);
//! ```
//!
//! # Invariants
//!
//! - The result is plain glTF: each side of a card has a picture of its own, and needs no shader.
//! - Equal inputs give equal bytes, on any number of threads.

mod cards;
mod paint;
mod raster;
mod subject;
#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::sync::Arc;

use image::{GenericImage, ImageFormat, Rgba, RgbaImage};
use rayon::prelude::*;
use spinney_scene::{Mesh, NodeId, Scene};

pub use paint::Paints;

use crate::subject::Subject;

/// What to bake.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The node in whose space the cards are. They stand upright in the scene.
    pub anchor: NodeId,
    /// The mesh nodes, which are taken as they are at rest.
    pub nodes: &'a [NodeId],
    /// The side of the two pictures, in pixels: at least 32.
    pub size: u32,
    /// Turns the cards about their axis, in radians. Cards of two impostors that lay in one plane
    /// would flicker.
    pub turn: f32,
}

/// The cards and their pictures, which are PNG files.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Impostor {
    /// One primitive, for a material that is a mask and not double-sided.
    pub mesh: Mesh,
    /// Color and alpha.
    pub color: Arc<[u8]>,
    /// Normals in tangent space.
    pub normals: Arc<[u8]>,
    /// The mean over what shows.
    pub roughness: f32,
    /// Likewise.
    pub metallic: f32,
}

/// `None` if nothing of the nodes would show, or the anchor is scaled to nothing.
pub fn bake(scene: &Scene, paints: &Paints, request: &Request<'_>) -> Option<Impostor> {
    let subject = Subject::new(scene, paints, request)?;
    let size = request.size.max(32);
    let mut cards = cards::around(&subject, size, request.turn);
    let views: Vec<_> = cards.par_iter().map(|card| raster::view(&subject, card)).collect();

    let mut color = RgbaImage::new(size, size);
    let mut normals = RgbaImage::from_pixel(size, size, raster::FLAT);
    for (card, view) in cards.iter_mut().zip(&views) {
        color.copy_from(&view.color, card.cell.x, card.cell.y).ok()?;
        normals.copy_from(&view.normals, card.cell.x, card.cell.y).ok()?;
        // Anywhere but where the subject is widest, the flat card would stick out like a brim.
        if card.is_flat() {
            card.center += card.facing() * view.outline_depth;
        }
    }
    let shown: f32 = views.iter().map(|view| view.samples).sum();
    if shown == 0.0 {
        return None;
    }
    fill_clear_pixels(&mut color);
    Some(Impostor {
        mesh: cards::mesh(&cards, size, subject.anchor_from_upright)?,
        color: png(&color)?,
        normals: png(&normals)?,
        roughness: views.iter().map(|view| view.roughness_sum).sum::<f32>() / shown,
        metallic: views.iter().map(|view| view.metallic_sum).sum::<f32>() / shown,
    })
}

/// Gives clear pixels the colors of near ones, which filtering and mipmaps would mix with black.
fn fill_clear_pixels(image: &mut RgbaImage) {
    let mut is_painted: Vec<bool> = image.pixels().map(|pixel| pixel[3] > 0).collect();
    let width = image.width();
    let all = 0..is_painted.len() as u32;
    let mut pending: std::collections::VecDeque<u32> =
        all.filter(|&at| is_painted[at as usize]).collect();
    while let Some(at) = pending.pop_front() {
        let (x, y) = (at % width, at / width);
        let Rgba([red, green, blue, _]) = image[(x, y)];
        for (x, y) in [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))] {
            if let Some(pixel) = image.get_pixel_mut_checked(x, y)
                && !std::mem::replace(&mut is_painted[(y * width + x) as usize], true)
            {
                *pixel = Rgba([red, green, blue, 0]);
                pending.push_back(y * width + x);
            }
        }
    }
}

fn png(image: &RgbaImage) -> Option<Arc<[u8]>> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).ok()?;
    Some(file.into_inner().into())
}
