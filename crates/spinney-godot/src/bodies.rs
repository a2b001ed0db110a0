//! Static bodies for the plants and the ground near the viewers.

use std::collections::HashMap;

use godot::classes::{ConcavePolygonShape3D, Shape3D, StaticBody3D};
use godot::prelude::*;
use spinney_draw::{Ground, NearPlant, Physics, Tile};
use spinney_vegetation::World;

use crate::space::{Site, pose, vector};
use crate::species::Species;

pub(crate) const KEY: &str = "spinney_key";
/// A body has one owner for each of its shapes.
type Body = Gd<StaticBody3D>;

pub(crate) struct Bodies<'a> {
    pub(crate) species: &'a HashMap<String, Species>,
    pub(crate) world: &'a World,
    /// For each surface, whether its model has colliders.
    pub(crate) has_own: &'a [bool],
    /// Bodies that have no shape now.
    pub(crate) pool: &'a mut Vec<Body>,
    pub(crate) site: &'a mut Site,
    pub(crate) layer: u32,
}

impl Physics for Bodies<'_> {
    type Body = Option<Body>;

    fn reach(&self, asset: &str) -> Option<f64> {
        self.species.get(asset).filter(|it| !it.shapes.is_empty()).map(|it| it.solid_reach.into())
    }

    fn add_plant(&mut self, plant: &NearPlant<'_>) -> Option<Body> {
        let species = self.species.get(plant.asset)?;
        let mut body = self.acquire(
            pose(plant.rotation, plant.scale, self.site.local(plant.position)),
            &species.shapes,
        );
        body.set_meta(KEY, &plant.key.to_string().to_variant());
        Some(body)
    }

    fn add_tile(&mut self, tile: Tile) -> Option<Body> {
        let mesh = Ground::new(self.world).tile(tile, |surface| !self.has_own[surface])?;
        let mut shape = ConcavePolygonShape3D::new_gd();
        // Godot's front faces run clockwise.
        shape.set_faces(
            &mesh.indices.iter().rev().map(|&it| vector(mesh.positions[it as usize])).collect(),
        );
        let place = Transform3D::new(Basis::IDENTITY, self.site.local(tile.origin()));
        Some(self.acquire(place, &[(shape.upcast(), Transform3D::IDENTITY)]))
    }

    fn remove(&mut self, body: Option<Body>) {
        // The game may have freed it.
        let Some(mut body) = body.filter(Gd::is_instance_valid) else { return };
        for &owner in body.get_shape_owners().as_slice() {
            body.remove_shape_owner(owner as u32);
        }
        body.remove_meta(KEY);
        self.pool.push(body);
    }
}

impl Bodies<'_> {
    fn acquire(&mut self, place: Transform3D, shapes: &[(Gd<Shape3D>, Transform3D)]) -> Body {
        let mut body = self.pool.pop().filter(Gd::is_instance_valid).unwrap_or_else(|| {
            let body = StaticBody3D::new_alloc();
            self.site.parent.add_child(&body);
            body
        });
        body.set_transform(place);
        // Otherwise the physics server learns of the move at the end of the frame.
        body.force_update_transform();
        body.set_collision_layer(self.layer);
        for (shape, transform) in shapes {
            let owner = body.clone().create_shape_owner(&body);
            body.shape_owner_set_transform(owner, *transform);
            body.shape_owner_add_shape(owner, shape);
        }
        body
    }
}
