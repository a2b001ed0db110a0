@tool
extends EditorScenePostImportPlugin
## Carries out the plans that `tables.gd` left on a scene's nodes.

const Components := preload("components.gd")

## Godot's own simplification would tear an impostor's few cards apart.
const IMPOSTOR_LOD_BIAS := 128.0


func _post_process(scene: Node) -> void:
	var has_clips := not scene.find_children("*", "AnimationPlayer").is_empty()
	var plans: Dictionary[Node3D, Dictionary] = {}
	for node: Node3D in [scene] + scene.find_children("*", "Node3D"):
		var plan := _take_plan(node)
		if not plan.is_empty():
			plans[node] = plan
	for skeleton: Skeleton3D in scene.find_children("*", "Skeleton3D"):
		_clean_bones(skeleton)

	for node: Node3D in plans.keys():
		var plan := plans[node]
		if plan.has("body"):
			_make_body(scene, node, plan.body, has_clips)
			continue
		if plan.get("is_hidden", false):
			node.visible = false
		if plan.has("level") and node is MeshInstance3D:
			_make_level(scene, node, plan)
		if plan.has("name"):
			# Godot has made each name unique in the file, and clips go by those.
			if not has_clips and not plan.name.is_empty():
				node.name = plan.name
			Components.apply(scene, node, plan)


static func _take_plan(node: Node) -> Dictionary:
	var extras: Variant = node.get_meta("extras", {})
	if extras is not Dictionary or not extras.has("spinney"):
		return {}
	# The prefab has the same properties, without those that were for the build.
	node.remove_meta("extras")
	return extras.spinney


## A bone has only metadata.
static func _clean_bones(skeleton: Skeleton3D) -> void:
	for bone in skeleton.get_bone_count():
		if skeleton.has_bone_meta(bone, "extras"):
			var extras: Dictionary = skeleton.get_bone_meta(bone, "extras")
			if extras.has("spinney"):
				skeleton.set_bone_meta(bone, "extras", extras.spinney.get("properties", {}))


static func _make_level(scene: Node, node: MeshInstance3D, plan: Dictionary) -> void:
	node.set_meta("spinney_level", plan.level)
	node.visibility_range_begin = plan.range.x
	node.visibility_range_end = plan.range.y
	if plan.range != Vector2.ZERO and node.skin == null:
		# Ranges count from the middle of a mesh's box, so levels with one box switch together.
		node.custom_aabb = _scene_from(scene, node).affine_inverse() * plan.bounds
	if plan.is_impostor:
		node.lod_bias = IMPOSTOR_LOD_BIAS
	if plan.has_data.has(true):
		node.set_meta("spinney_wind", true)
	for surface: int in mini(node.mesh.get_surface_count(), plan.materials.size()):
		var material := node.mesh.surface_get_material(surface)
		if not plan.materials[surface].is_empty():
			node.set_surface_override_material(surface, load(plan.materials[surface]) as Material)
		elif plan.has_data[surface] and material is BaseMaterial3D:
			# Another mesh may have the same material, and colors that do tint.
			if material.vertex_color_use_as_albedo:
				material = material.duplicate()
				material.vertex_color_use_as_albedo = false
				node.mesh.surface_set_material(surface, material)


## If the import's root type is a body, all shapes are that body's.
static func _make_body(scene: Node, place: Node3D, plan: Dictionary, has_clips: bool) -> void:
	var body := scene as CollisionObject3D
	if body == null:
		body = AnimatableBody3D.new() if has_clips else StaticBody3D.new()
		if body is AnimatableBody3D:
			# Otherwise it follows only its own transform, and not its parents'.
			body.sync_to_physics = false
		body.name = plan.name
		body.transform = place.transform * plan.transform
		place.add_sibling(body, true)
		body.owner = scene
	for collider: Dictionary in plan.shapes:
		var shape := CollisionShape3D.new()
		shape.shape = collider.shape
		shape.transform = collider.pose
		if collider.material is String:
			shape.set_meta("physics_material", collider.material)
		body.add_child(shape, true)
		shape.owner = scene
	place.free()


static func _scene_from(scene: Node, node: Node) -> Transform3D:
	var transform := Transform3D.IDENTITY
	while node != scene:
		if node is Node3D:
			transform = node.transform * transform
		node = node.get_parent()
	return transform
