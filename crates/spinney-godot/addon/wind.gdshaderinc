// A standard material whose vertices sway by the red of their colors.

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap;
uniform float alpha_scissor_threshold;
uniform float metallic;
uniform sampler2D metallic_texture : hint_default_white, filter_linear_mipmap;
uniform int metallic_texture_channel;
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap;
uniform int roughness_texture_channel;
uniform vec3 uv1_offset;
uniform vec3 uv1_scale;

uniform float height;
// The bend in X and Z as a share of the height, and the gusts in a second.
uniform vec3 wind;

void vertex() {
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	float phase = TAU * TIME * wind.z + dot(MODEL_MATRIX[3].xz, vec2(0.31, 0.23));
	float gust = 0.5 + 0.35 * sin(phase) + 0.15 * sin(2.3 * phase + VERTEX.x + VERTEX.z);
	// Into the plant's own space, by the transpose of its rotation.
	vec3 bend = vec3(wind.x, 0.0, wind.y) * mat3(MODEL_MATRIX) / length(MODEL_MATRIX[0].xyz);
	VERTEX += bend * gust * height * COLOR.r * COLOR.r;
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV);
	ALBEDO = color.rgb;
	METALLIC = metallic * texture(metallic_texture, UV)[min(metallic_texture_channel, 3)];
	ROUGHNESS = roughness * texture(roughness_texture, UV)[min(roughness_texture_channel, 3)];
#ifdef NORMAL_MAPPED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef CUT_OUT
	ALPHA = color.a;
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
