// Moves each copy of a model to its plant, and sways it. It serves the main pass and the prepasses.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#import bevy_render::globals::Globals
@group(0) @binding(1) var<uniform> globals: Globals;
#else
#import bevy_pbr::{forward_io::{Vertex, VertexOutput}, mesh_view_bindings::globals}
#endif

struct Plant {
    translation: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage, read> plants: array<Plant>;
// The bend in X and Z, and the frequency.
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> wind: vec4<f32>;

const COUNT_BITS: u32 = 10u;
const TAU: f32 = 6.2831853;

fn rotate(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// In the sector's space.
fn place(plant: Plant, position: vec3<f32>, sway: f32, time: f32) -> vec4<f32> {
    let phase = TAU * time * wind.z + dot(plant.translation.xz, vec2(0.31, 0.23));
    let gust = 0.5 + 0.35 * sin(phase) + 0.15 * sin(2.3 * phase + position.x + position.z);
    let bend = vec3(wind.x, 0.0, wind.y) * sway * gust;
    return vec4(plant.translation + plant.scale * (rotate(plant.rotation, position) + bend), 1.0);
}

@vertex
fn vertex(in: Vertex, @location(8) copy_and_sway: vec2<f32>) -> VertexOutput {
    var out: VertexOutput;
    let tag = mesh_functions::get_tag(in.instance_index);
    let copy = u32(copy_and_sway.x);
    if copy >= (tag & ((1u << COUNT_BITS) - 1u)) {
        // A spare copy shrinks to a point outside the view.
        out.position = vec4(2.0, 2.0, 2.0, 1.0);
        return out;
    }
    let plant = plants[(tag >> COUNT_BITS) + copy];
    let world_from_local = mesh_functions::get_world_from_local(in.instance_index);
    out.world_position = world_from_local * place(plant, in.position, copy_and_sway.y, globals.time);
    out.position = position_world_to_clip(out.world_position.xyz);

#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
#ifdef PREPASS_PIPELINE
    let before = place(plant, in.position, copy_and_sway.y, globals.time - globals.delta_time);
    out.previous_world_position = mesh_functions::get_previous_world_from_local(in.instance_index) * before;
#endif
#endif

#ifdef PLANT_NORMALS
    out.world_normal = mesh_functions::mesh_normal_local_to_world(rotate(plant.rotation, in.normal), in.instance_index);
#ifdef VERTEX_TANGENTS
    let tangent = vec4(rotate(plant.rotation, in.tangent.xyz), in.tangent.w);
    out.world_tangent = mesh_functions::mesh_tangent_local_to_world(world_from_local, tangent, in.instance_index);
#endif
#endif
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
#ifdef VERTEX_UVS_B
    out.uv_b = in.uv_b;
#endif
#ifdef VERTEX_COLORS
    out.color = in.color;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = in.instance_index;
#endif
    return out;
}
