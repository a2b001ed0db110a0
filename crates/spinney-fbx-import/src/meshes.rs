//! Which models share which geometry, and the mesh instance of each.

use glam::{DVec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use spinney_fbx::{Document, Graph, Object, Record};
use spinney_scene::{ColorUse, MaterialId, Mesh, MeshInstance, Scene, Transform};

use crate::cost::{ACCESSOR_BYTES, Meter};
use crate::deform::{BlendChannel, Bones};
use crate::geometry::{Context, Decoded};
use crate::material::Materials;
use crate::models::Model;
use crate::skins::Rig;
use crate::space::Space;
use crate::{Error, Imported, Options, geometry, parallel, pose, user_properties};

/// About what each user of a mesh takes for one of its slots, morph targets and bones.
const SLOT_BYTES: usize = 16;
const TARGET_BYTES: usize = 128;
const BONE_BYTES: usize = 512;

/// One geometry and the models that use it.
struct Shared<'a> {
    /// A geometry or, before version 7000, the first model.
    holder: Object<'a>,
    users: Vec<usize>,
}

/// An entry for each model in each list.
pub(crate) struct Meshes<'a> {
    pub(crate) instances: Vec<Option<MeshInstance>>,
    pub(crate) rigs: Vec<Option<Rig>>,
    pub(crate) blend_channels: Vec<Vec<BlendChannel<'a>>>,
}

pub(crate) fn import<'a>(
    document: &'a Document<'a>,
    graph: &'a Graph<'a>,
    models: &[Model<'a>],
    space: &Space,
    options: &Options,
    meter: &'a Meter,
    output: &mut Imported,
) -> Result<Meshes<'a>, Error> {
    let offsets: Vec<Transform> =
        models.iter().map(|model| pose::geometric_transform(&model.properties)).collect();
    // An offset that all users agree on goes into the points, which saves each a helper node.
    let common_offset = |shared: &Shared<'_>| {
        let first = offsets[shared.users[0]];
        shared.users.iter().all(|&user| offsets[user] == first).then_some(first)
    };
    let slot_count = |shared: &Shared<'_>| {
        let counts =
            shared.users.iter().map(|&user| models[user].object.sources("Material").count());
        counts.max().unwrap_or(0)
    };

    let all = group(models);
    let context =
        Context { bones: Bones::new(graph, models, meter)?, is_blender: space.is_blender, meter };
    let bytes = all.iter().map(|shared| geometry::stored_len(shared.holder.record())).sum();
    let decoded = parallel::map(bytes, &all, |shared| {
        if options.skip_vertices && !is_deformed(shared.holder) {
            return geometry::count(shared.holder, meter);
        }
        let scene_from_file =
            space.scene_from_file() * common_offset(shared).unwrap_or_default().to_affine();
        geometry::decode(shared.holder, scene_from_file, slot_count(shared), &context)
    });

    let mut materials = Materials::new(document, graph, meter);
    let count = models.len();
    let mut meshes = Meshes {
        instances: vec![None; count],
        rigs: vec![None; count],
        blend_channels: vec![Vec::new(); count],
    };
    for (shared, decoded) in all.iter().zip(decoded) {
        let Decoded { primitives, origin, deformers, warnings, skipped_triangles } = decoded?;
        let rig = deformers.skin.map(|skin| {
            let mut heaviest = primitives
                .iter()
                .flat_map(|primitive| primitive.vertices().influence_sets.first())
                .flatten();
            Rig {
                has_spare_joint: heaviest
                    .any(|influences| influences.joints[0] == skin.spare_joint()),
                bindings: skin.bindings,
            }
        });
        let first_user = models[shared.users[0]].object.name().to_str();
        meter.claim(warnings.len(), first_user.len())?;
        output.warnings.extend(warnings.into_iter().map(|warning| warning.at_node(&*first_user)));
        let own_name = Some(shared.holder.name().to_str()).filter(|name| !name.is_empty());
        let mut mesh = Mesh::new(own_name.unwrap_or(first_user), primitives);
        if !shared.holder.is("Model") {
            mesh.properties = user_properties::read(&shared.holder.properties());
        }
        mesh.color_use = color_use(&mesh);
        mesh.is_matte_by_default = true;
        mesh.morph_names.clone_from(&deformers.shapes.names);
        let mesh = output.scene.add_mesh(mesh);
        output.skipped_triangles.extend(skipped_triangles.map(|count| (mesh, count)));

        let (is_baked, slots) = (common_offset(shared).is_some(), slot_count(shared));
        let bone_count = rig.as_ref().map_or(0, |rig| rig.bindings.len());
        meter.claim(
            shared.users.len(),
            slots * SLOT_BYTES
                + deformers.shapes.names.len() * TARGET_BYTES
                + bone_count * BONE_BYTES,
        )?;
        let mut material_lists = FxHashSet::default();
        for &user in &shared.users {
            let mut instance = MeshInstance::new(mesh);
            if !is_baked {
                instance.offset = space.transform(offsets[user], false);
            }
            if origin != DVec3::ZERO {
                instance.offset.translation = instance.offset.to_affine().transform_point3(origin);
            }
            instance.materials =
                materials.of_model(models[user].object, shared.holder.record(), output)?;
            // A slot that this user lacks falls back on its first.
            instance.materials.resize(slots, instance.material(0));
            if shared.users.len() > 1 && !material_lists.contains(&instance.materials) {
                claim_copy(
                    shared.holder,
                    &output.scene[mesh],
                    &instance.materials,
                    &output.scene,
                    meter,
                )?;
                material_lists.insert(instance.materials.clone());
            }
            instance.morph_weights = deformers.shapes.weights();
            meshes.instances[user] = Some(instance);
            meshes.rigs[user].clone_from(&rig);
            meshes.blend_channels[user].clone_from(&deformers.shapes.channels);
        }
    }
    Ok(meshes)
}

/// glTF ties materials to the mesh, so each list of them costs a copy of all but the arrays.
fn claim_copy(
    holder: Object<'_>,
    mesh: &Mesh,
    materials: &[Option<MaterialId>],
    scene: &Scene,
    meter: &Meter,
) -> Result<(), Error> {
    let names = mesh.morph_names.iter().chain([&mesh.name]).map(|name| name.len() + SLOT_BYTES);
    meter.claim(names.sum(), 1)?;
    let lists = holder.record().children().filter(|it| it.name().starts_with(b"Properties"));
    for list in lists {
        meter.claim_record(list)?;
    }
    mesh.primitives.iter().try_for_each(|primitive| {
        let vertices = primitive.vertices();
        let sets =
            vertices.uv_sets.len() + vertices.color_sets.len() + vertices.influence_sets.len();
        let material = materials.get(primitive.material_slot).copied().flatten();
        // A texture needs UVs, so a copy that has none is given its own.
        let needs_uvs =
            vertices.uv_sets.is_empty() && material.is_some_and(|id| scene[id].maps().count() > 0);
        let uv_bytes = if needs_uvs { vertices.positions.len() * size_of::<[f32; 2]>() } else { 0 };
        meter.claim(1, ACCESSOR_BYTES + (sets + vertices.morphs.len()) * TARGET_BYTES + uv_bytes)
    })
}

/// A color set that was added and never painted is all zeros, and would turn its mesh black.
fn color_use(mesh: &Mesh) -> ColorUse {
    let sets = mesh.primitives.iter().filter_map(|it| it.vertices().color_sets.first());
    let mut colors = sets.flatten().peekable();
    if colors.peek().is_some() && colors.all(|&color| color == Vec4::ZERO) {
        ColorUse::Data
    } else {
        ColorUse::OpaqueTint
    }
}

fn is_deformed(holder: Object<'_>) -> bool {
    holder.sources("Deformer").next().is_some() || holder.record().child("Shape").is_some()
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Object(usize),
    /// Before version 7000 each instance repeats the mesh, under one attribute name. Nothing keeps
    /// different meshes from having one name, so their data must agree as well.
    Repeated(&'a [u8], Vec<&'a [u8]>),
}

fn group<'a>(models: &[Model<'a>]) -> Vec<Shared<'a>> {
    let mut all: Vec<Shared<'a>> = Vec::new();
    let mut places = FxHashMap::default();
    for (user, model) in models.iter().enumerate() {
        let mut candidates = model.object.sources("Geometry").chain([model.object]);
        let Some(holder) = candidates.find(|object| geometry::is_mesh(*object)) else { continue };
        let record = holder.record();
        let identity = match record.child("NodeAttributeName").and_then(Record::text) {
            Some(name) if holder.is("Model") && !name.is_empty() && !is_deformed(holder) => {
                Identity::Repeated(name.raw(), geometry::stored(record).collect())
            }
            _ => Identity::Object(holder.index()),
        };
        let place = *places.entry(identity).or_insert_with(|| {
            all.push(Shared { holder, users: Vec::new() });
            all.len() - 1
        });
        all[place].users.push(user);
    }
    all
}
