@tool
extends GLTFDocumentExtension
## Joins a model to the prefab beside it, before Godot reads its nodes.
##
## Godot moves skinned meshes and turns joints into bones. So what becomes of each node is written
## into its extras, which go where it goes, and `scene_import.gd` acts on them afterwards.

const Prefab := preload("prefab.gd")
const Stamps := preload("stamps.gd")
const Tables := preload("tables.gd")


func _import_preflight(state: GLTFState, _extensions: PackedStringArray) -> Error:
	var model := state.base_path.path_join(state.filename + ".glb")
	var path := Stamps.prefab_of(model)
	if not Engine.is_editor_hint() or not FileAccess.file_exists(path):
		return ERR_SKIP
	# A copy, so that a damaged prefab leaves the model as it is.
	var json := state.json.duplicate(true)
	var prefab := Prefab.new()
	var tables := Tables.new(json, model)
	var error := prefab.read(path, json.get("nodes", []).size())
	if error.is_empty():
		error = tables.apply(prefab)
	var inputs := PackedStringArray([path]) + tables.missing_materials
	if not prefab.physics.is_empty():
		inputs.append(prefab.physics)
	Stamps.record(model, inputs)
	if error.is_empty():
		state.json = json
	else:
		push_error("%s: %s; the model is imported without it" % [path, error])
	return ERR_SKIP
