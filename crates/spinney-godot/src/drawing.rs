//! Draws each run of plants as MultiMeshes.

use std::collections::HashMap;

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use spinney_draw::{Part, Renderer, Run};
use spinney_vegetation::SectorPlants;

use crate::space::{Site, pose, vector};
use crate::species::Species;

pub(crate) struct Drawer<'a> {
    pub(crate) species: &'a HashMap<String, Species>,
    pub(crate) site: &'a mut Site,
}

impl Renderer for Drawer<'_> {
    type Sector = ();
    type Run = Vec<Gd<MultiMeshInstance3D>>;

    fn parts(&self, asset: &str) -> &[Part] {
        self.species.get(asset).map_or(&[], |it| &it.parts)
    }

    fn add_sector(&mut self, _: &SectorPlants) {}

    fn remove_sector(&mut self, (): ()) {}

    fn add_run(&mut self, (): &mut (), plants: &SectorPlants, run: &Run) -> Self::Run {
        let batch = &plants.batches[run.batch];
        let species = &self.species[&batch.asset];
        let bounds = run.bounds.grown(f64::from(species.reach * batch.largest_scale));
        let nodes = species.meshes[run.part][run.level].iter().map(|piece| {
            let mut buffer = Vec::with_capacity(12 * run.plants.len());
            for plant in &batch.transforms[run.plants.clone()] {
                let (_, rotation, translation) = plant.unpack();
                let Transform3D { basis, origin } =
                    pose(rotation, plant.scale, vector(translation)) * piece.transform;
                for (row, last) in basis.rows.iter().zip(origin.to_array()) {
                    buffer.extend([row.x, row.y, row.z, last]);
                }
            }
            let mut copies = MultiMesh::new_gd();
            copies.set_transform_format(TransformFormat::TRANSFORM_3D);
            copies.set_custom_aabb(Aabb::new(
                vector(bounds.min.as_vec3()),
                vector((bounds.max - bounds.min).as_vec3()),
            ));
            copies.set_mesh(&piece.mesh);
            copies.set_instance_count(run.plants.len() as i32);
            copies.set_buffer(&PackedFloat32Array::from(buffer));

            let mut node = MultiMeshInstance3D::new_alloc();
            node.set_multimesh(&copies);
            node.set_lod_bias(piece.lod_bias);
            self.site.add(node.clone().upcast(), plants.origin);
            node
        });
        nodes.collect()
    }

    fn remove_run(&mut self, run: Self::Run) {
        // The game may have freed it.
        run.into_iter().filter(Gd::is_instance_valid).for_each(Gd::free);
    }
}
