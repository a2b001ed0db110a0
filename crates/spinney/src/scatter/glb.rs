//! The ground and the real models in one GLB, with each model stored once.

use std::collections::BTreeMap;

use anyhow::Context;
use glam::{DAffine3, DVec3, Vec3Swizzles};
use spinney_draw::Lattice;
use spinney_gltf::{Export, Generator, Glb};
use spinney_pipeline::WorldHost;
use spinney_scene::{NodeId, Scene, Transform};
use spinney_vegetation::{Aabb, Descriptor, Instance};

use super::extent::Extent;
use super::{Sink, Site, capacity, parts};
use crate::ground::{self, add_group};
use crate::output::{self, Draft};

/// GLB holds `f32`, so positions count from the multiple of this that is nearest to the view.
const ORIGIN_STEP_METERS: f64 = 4096.0;

/// A GLB file is laid out whole, so this output alone holds every instance until the end.
pub(super) struct Model<'a> {
    site: Site<'a>,
    as_plain_nodes: bool,
    /// By asset: the name of the first descriptor that has it, and each instance's place.
    plants: BTreeMap<String, (String, Vec<Transform>)>,
    count: usize,
}

impl<'a> Model<'a> {
    pub(super) fn new(site: Site<'a>, as_plain_nodes: bool) -> Self {
        Self { site, as_plain_nodes, plants: BTreeMap::new(), count: 0 }
    }
}

impl Sink for Model<'_> {
    fn add(&mut self, instances: &[Instance], _: &mut Draft) -> anyhow::Result<()> {
        self.count += instances.len();
        capacity::check(self.count, self.as_plain_nodes)?;
        for instance in instances {
            let Descriptor { name, asset, .. } = instance.descriptor();
            let (_, places) =
                self.plants.entry(asset.clone()).or_insert_with(|| (name.clone(), Vec::new()));
            let (translation, rotation) = (instance.position(), instance.orientation());
            places.push(Transform { translation, rotation, scale: DVec3::splat(instance.scale()) });
        }
        Ok(())
    }

    fn finish(self: Box<Self>, models: &mut WorldHost, file: &mut Draft) -> anyhow::Result<()> {
        let glb = export(*self, models)?;
        for (path, model) in models.models() {
            for warning in &model.texture_warnings {
                output::diagnostic(Some(&path.display().to_string()), warning);
            }
        }
        glb.warnings().iter().for_each(output::warning);
        file.write(|out| glb.write_to(out))
    }
}

fn export(model: Model<'_>, models: &mut WorldHost) -> anyhow::Result<Glb> {
    let Model { site: Site { file, bounds: view, extent }, as_plain_nodes, plants, .. } = model;
    let middle = ((view[0] + view[1]) / 2.0 / ORIGIN_STEP_METERS).round() * ORIGIN_STEP_METERS;
    let origin = DVec3::new(middle.x, 0.0, middle.y);
    let camera = match extent {
        Extent::Views(&[camera]) => Some(camera.xz()),
        _ => None,
    };
    let lattice = Lattice::around(camera, view, &file.world);
    let mut scene = ground::scene(file, &lattice, origin, models)?;

    let mut instanced = Vec::new();
    for (asset, (name, places)) in plants {
        let model = (models.model(&file.asset_path(&asset))).with_context(|| {
            format!("descriptor `{name}` needs a model as its `asset` to be drawn")
        })?;
        let group = add_group(&mut scene, &name, &DAffine3::from_translation(origin));
        let foot = parts::foot(Aabb::around(model.world_triangles().into_flattened()));
        if foot != DVec3::ZERO {
            output::warning(format_args!(
                "{asset}: the model is {:.1} m from its origin, so it was planted by its foot; \
                 move it to the origin before a game plants it",
                foot.length()
            ));
        }
        for (node, model_from_mesh) in parts::add_flattened(&mut scene, group, model) {
            let plant_from_mesh = DAffine3::from_translation(-foot) * model_from_mesh;
            let transforms = places.iter().map(|place| {
                Transform::from_affine(
                    &(DAffine3::from_translation(-origin) * place.to_affine() * plant_from_mesh),
                )
            });
            if as_plain_nodes {
                repeat(&mut scene, node, transforms);
            } else {
                instanced.push((node, transforms.collect::<Vec<_>>()));
            }
        }
    }
    scene.animations.clear();
    let export = (instanced.into_iter())
        .fold(Export::new(&scene), |export, (node, transforms)| export.instances(node, transforms));
    Ok(export.generator(Generator::Scatter).to_glb()?)
}

/// Replaces a node by a copy of it at each of `transforms`. They share its mesh.
fn repeat(scene: &mut Scene, original: NodeId, transforms: impl Iterator<Item = Transform>) {
    for (number, transform) in transforms.enumerate() {
        let mut copy = scene[original].clone();
        (copy.name, copy.transform) = (format!("{}.{number}", copy.name), transform);
        scene.add_node(scene.parent(original), copy);
    }
    scene.remove_node(original);
}
