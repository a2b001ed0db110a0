//! A file as ufbx reads it.

use glam::{DAffine3, DVec2, DVec3};
use spinney_scene::Value;
use ufbx::{PropFlags, PropType, SkinningMethod};

use crate::view::{Corner, Face, View, world_normal};

pub(crate) struct Oracle(ufbx::SceneRoot);

pub(crate) struct Take {
    pub(crate) name: String,
    /// The time of each frame to compare, from the take's start.
    pub(crate) samples_seconds: Vec<f64>,
}

impl Oracle {
    pub(crate) fn load(bytes: &[u8]) -> Result<Self, String> {
        let options = ufbx::LoadOpts {
            file_format: ufbx::FileFormat::Fbx,
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            evaluate_skinning: true,
            ignore_embedded: true,
            ..Default::default()
        };
        ufbx::load_memory(bytes, options).map(Self).map_err(|error| error.description.to_string())
    }

    pub(crate) fn at_rest(&self) -> View {
        view(&self.0)
    }

    /// Both ends of each take, and five frames between them.
    pub(crate) fn takes(&self) -> Vec<Take> {
        let rate =
            Some(self.0.settings.frames_per_second).filter(|&rate| rate > 0.0).unwrap_or(30.0);
        let take = |stack: &ufbx::AnimStack| {
            let frames = ((stack.time_end - stack.time_begin).max(0.0) * rate + 1e-6).floor();
            let shares = [0.0, 0.13, 0.31, 0.5, 0.71, 0.89, 1.0];
            let mut samples_seconds = shares.map(|share| (share * frames).round() / rate).to_vec();
            samples_seconds.dedup();
            Take { name: stack.element.name.to_string(), samples_seconds }
        };
        self.0.anim_stacks.iter().map(|stack| take(stack)).collect()
    }

    pub(crate) fn during(&self, take: usize, seconds: f64) -> Result<View, String> {
        let stack = &self.0.anim_stacks[take];
        let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
        let scene = ufbx::evaluate_scene(&self.0, &stack.anim, stack.time_begin + seconds, options);
        scene.map(|scene| view(&scene)).map_err(|error| format!("ufbx: {}", error.description))
    }

    /// The node's name, the key and the value of each.
    pub(crate) fn user_properties(&self) -> Vec<(String, String, Value)> {
        let mut found = Vec::new();
        for node in self.0.nodes.iter().filter(|node| !node.is_root) {
            let properties = node.element.props.props.iter();
            for property in properties.filter(|found| found.flags.has_any(PropFlags::USER_DEFINED))
            {
                let ufbx::Vec4 { x, y, z, .. } = property.value_vec4;
                let value = match property.type_ {
                    _ if property.flags.has_any(PropFlags::NO_VALUE) => continue,
                    PropType::Boolean => Value::Bool(property.value_int != 0),
                    PropType::Integer => Value::I64(property.value_int),
                    PropType::Number | PropType::Distance => Value::F64(x),
                    PropType::Vector | PropType::Color | PropType::ColorWithAlpha => {
                        Value::Vector(vec![x, y, z])
                    }
                    PropType::String => Value::String(property.value_str.to_string()),
                    _ => continue,
                };
                found.push((node.element.name.to_string(), property.name.to_string(), value));
            }
        }
        found
    }
}

fn view(scene: &ufbx::Scene) -> View {
    let mut view = View::default();
    for node in scene.nodes.iter().filter(|node| !node.is_root) {
        let name = node.element.name.to_string();
        view.nodes.entry(name.clone()).or_default().push(affine(&node.node_to_world));
        let Some(mesh) = node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        let surface = view.surfaces.entry(name).or_default();
        surface.is_deformed |= mesh.skin_deformers.len() + mesh.blend_deformers.len() > 0;
        surface.has_dual_quaternions |= mesh.skin_deformers.iter().any(|skin| {
            matches!(
                skin.skinning_method,
                SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear
            )
        });
        surface.faces.extend(faces(node, mesh));
    }
    view
}

fn faces(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Vec<Face> {
    let world =
        if mesh.skinned_is_local { affine(&node.geometry_to_world) } else { DAffine3::IDENTITY };
    let corner = |index: usize| Corner {
        position: world.transform_point3(vector(mesh.skinned_position[index])),
        normal: (mesh.vertex_normal.exists)
            .then(|| world_normal(&world, vector(mesh.vertex_normal[index])))
            .flatten(),
        uv: (mesh.vertex_uv.exists.then(|| mesh.vertex_uv[index]))
            .map(|uv| DVec2::new(uv.x, 1.0 - uv.y)),
    };
    let face = |(number, face): (usize, &ufbx::Face)| {
        let first = face.index_begin as usize;
        let mut corners: Vec<_> = (first..first + face.num_indices as usize).map(corner).collect();
        if world.matrix3.determinant() < 0.0 {
            corners.reverse();
        }
        let slot = mesh.face_material.get(number).copied().unwrap_or(0);
        let material = node.materials.get(slot as usize);
        Face { corners, material: material.map(|material| material.element.name.to_string()) }
    };
    mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3).map(face).collect()
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
