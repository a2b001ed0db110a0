//! Draws the surfaces that have no model, out to the horizon.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Instant;

use godot::classes::base_material_3d::Flags;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, MeshInstance3D, StandardMaterial3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use spinney_draw::{Ground, GroundMesh, Lattice, is_water};
use spinney_vegetation::World;
use spinney_vegetation::glam::{DVec3, Vec3Swizzles};

use crate::space::{Site, vector};

/// Godot takes a piece of this size in a small part of a frame.
const CELLS_PER_PIECE: usize = 52;

/// Each mesh comes with whether it is water.
type Pieces = Receiver<(GroundMesh, bool)>;

pub(crate) struct DrawnGround {
    world: Arc<World>,
    has_model: Arc<[bool]>,
    /// That of `coming`, or else of `shown`.
    center: Option<DVec3>,
    shown: Option<Gd<Node3D>>,
    /// Hidden until it is whole.
    coming: Option<(Gd<Node3D>, Pieces)>,
    /// For land and for water.
    materials: [Gd<StandardMaterial3D>; 2],
}

impl DrawnGround {
    pub(crate) fn new(world: Arc<World>, has_model: Arc<[bool]>) -> Self {
        let materials = [(1.0, 0.1), (0.35, 0.5)].map(|(roughness, specular)| {
            let mut material = StandardMaterial3D::new_gd();
            material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
            // The compatibility renderer reads vertex colors as sRGB, whatever this says.
            material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
            material.set_roughness(roughness);
            material.set_specular(specular);
            material
        });
        Self { world, has_model, center: None, shown: None, coming: None, materials }
    }

    /// Returns whether it is drawn around the camera.
    pub(crate) fn update(&mut self, site: &mut Site, camera: DVec3, deadline: Instant) -> bool {
        let is_near = self
            .center
            .is_some_and(|it| it.xz().distance(camera.xz()) <= Lattice::reach(&self.world));
        if self.coming.is_none() && !is_near {
            let (center, mut node) =
                (*self.center.insert(camera.round().with_y(0.0)), Node3D::new_alloc());
            node.set_visible(false);
            site.add(node.clone(), center);
            self.coming = Some((node, self.start(center)));
        }
        while let Some((node, pieces)) = &mut self.coming {
            match pieces.try_recv() {
                Ok((mesh, is_water)) => {
                    node.add_child(&instance(&mesh, &self.materials[usize::from(is_water)]))
                }
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    node.set_visible(true);
                    self.shown.replace(node.clone()).into_iter().for_each(Gd::free);
                    self.coming = None;
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        self.coming.is_none()
    }

    fn start(&self, center: DVec3) -> Pieces {
        let (world, has_model, (sender, pieces)) =
            (Arc::clone(&self.world), Arc::clone(&self.has_model), mpsc::channel());
        std::thread::spawn(move || {
            let (ground, lattice) =
                (Ground::new(&world), Lattice::to_horizon(center, &world).ok()?);
            let pieces = lattice.pieces(CELLS_PER_PIECE);
            for (surface, _) in
                world.surfaces.iter().zip(&*has_model).filter(|&(_, &has_model)| !has_model)
            {
                // Water is mostly one plane, and so two triangles.
                let lattices =
                    if is_water(surface) { std::slice::from_ref(&lattice) } else { &pieces };
                for mesh in lattices.iter().filter_map(|it| ground.mesh(surface, it, center)) {
                    sender.send((mesh, is_water(surface))).ok()?;
                }
            }
            Some(())
        });
        pieces
    }
}

fn instance(ground: &GroundMesh, material: &Gd<StandardMaterial3D>) -> Gd<MeshInstance3D> {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
    let colors = ground.colors.iter().map(|it| Color::from_rgb(it.x, it.y, it.z).linear_to_srgb());
    for (kind, values) in [
        (
            ArrayType::VERTEX,
            PackedVector3Array::from_iter(ground.positions.iter().copied().map(vector))
                .to_variant(),
        ),
        (
            ArrayType::NORMAL,
            PackedVector3Array::from_iter(ground.normals.iter().copied().map(vector)).to_variant(),
        ),
        (ArrayType::COLOR, PackedColorArray::from_iter(colors).to_variant()),
        // Godot's front faces run clockwise.
        (
            ArrayType::INDEX,
            PackedInt32Array::from_iter(ground.indices.iter().rev().map(|&it| it as i32))
                .to_variant(),
        ),
    ] {
        arrays.set(kind.to_index(), &values);
    }
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh.surface_set_material(0, material);
    let mut node = MeshInstance3D::new_alloc();
    node.set_mesh(&mesh);
    node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    node
}
