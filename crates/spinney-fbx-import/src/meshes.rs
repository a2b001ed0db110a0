//! Which models share which geometry, and the mesh instance of each.

use rustc_hash::FxHashMap;
use spinney_fbx::{Document, Graph, Object, Record};
use spinney_scene::{Mesh, MeshInstance, Transform};

use crate::deform::{BlendChannel, Bones};
use crate::geometry::Decoded;
use crate::material::Materials;
use crate::models::Model;
use crate::skins::Rig;
use crate::space::Space;
use crate::{Error, Imported, Options, geometry, parallel, pose, user_properties};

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
    let bones = Bones::new(graph, models);
    let bytes = all.iter().map(|shared| geometry::stored_len(shared.holder.record())).sum();
    let decoded = parallel::map(bytes, &all, |shared| {
        if options.skip_vertices && !is_deformed(shared.holder) {
            return geometry::count(shared.holder);
        }
        let scene_from_file =
            space.scene_from_file() * common_offset(shared).unwrap_or_default().to_affine();
        geometry::decode(shared.holder, scene_from_file, slot_count(shared), &bones)
    });

    let mut materials = Materials::new(document, graph);
    let count = models.len();
    let mut meshes = Meshes {
        instances: vec![None; count],
        rigs: vec![None; count],
        blend_channels: vec![Vec::new(); count],
    };
    for (shared, decoded) in all.iter().zip(decoded) {
        let Decoded { primitives, deformers, warnings, skipped_triangles } = decoded?;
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
        output.warnings.extend(warnings.into_iter().map(|warning| warning.at_node(&*first_user)));
        let own_name = Some(shared.holder.name().to_str()).filter(|name| !name.is_empty());
        let mut mesh = Mesh::new(own_name.unwrap_or(first_user), primitives);
        if !shared.holder.is("Model") {
            mesh.properties = user_properties::read(&shared.holder.properties());
        }
        mesh.morph_names.clone_from(&deformers.shapes.names);
        let mesh = output.scene.add_mesh(mesh);
        output.skipped_triangles.extend(skipped_triangles.map(|count| (mesh, count)));

        let (is_baked, slots) = (common_offset(shared).is_some(), slot_count(shared));
        for &user in &shared.users {
            let mut instance = MeshInstance::new(mesh);
            if !is_baked {
                instance.offset = space.transform(offsets[user], false);
            }
            instance.materials =
                materials.of_model(models[user].object, shared.holder.record(), output)?;
            // A slot that this user lacks falls back on its first.
            instance.materials.resize(slots, instance.material(0));
            instance.morph_weights = deformers.shapes.weights();
            meshes.instances[user] = Some(instance);
            meshes.rigs[user].clone_from(&rig);
            meshes.blend_channels[user].clone_from(&deformers.shapes.channels);
        }
    }
    Ok(meshes)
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
