@tool
extends RefCounted
## Makes a standard material into one that sways. `SpinneyWorld` calls it.

const SHADER := """
shader_type spatial;
render_mode %s;
%s
#include "res://addons/spinney/wind.gdshaderinc"
"""
const CULLING: PackedStringArray = ["cull_back", "cull_front", "cull_disabled"]

static var _shaders: Dictionary[String, Shader] = {}


## `null` for a material that the shader cannot stand in for. `height` is the plant's, in meters.
func swaying(material: Material, height: float) -> ShaderMaterial:
	var plain := material as BaseMaterial3D
	if plain == null or plain.uv1_triplanar or plain.next_pass:
		return null
	# Godot's importer enables emission even where it is black.
	if plain.emission_enabled and (plain.emission.v > 0.0 or plain.emission_texture):
		return null
	var is_cut_out := plain.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	var is_opaque := plain.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED
	if not (is_cut_out or is_opaque) or plain.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED:
		return null

	var defines := "#define CUT_OUT\n" if is_cut_out else ""
	defines += "#define NORMAL_MAPPED\n" if plain.normal_enabled else ""
	var code := SHADER % [CULLING[plain.cull_mode], defines]
	if not _shaders.has(code):
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	var result := ShaderMaterial.new()
	result.shader = _shaders[code]
	for key: String in [
		"albedo_color",
		"albedo_texture",
		"alpha_scissor_threshold",
		"metallic",
		"metallic_texture",
		"metallic_texture_channel",
		"normal_scale",
		"normal_texture",
		"roughness",
		"roughness_texture",
		"roughness_texture_channel",
		"uv1_offset",
		"uv1_scale",
	]:
		result.set_shader_parameter(key, plain.get(key))
	result.set_shader_parameter("height", height)
	return result
