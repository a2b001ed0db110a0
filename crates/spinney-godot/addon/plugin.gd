@tool
extends EditorPlugin
## Registers the importers, and imports a model again when a file beside it changes.

const ModelImport := preload("model_import.gd")
const PhysicsImport := preload("physics_import.gd")
const SceneImport := preload("scene_import.gd")
const Stamps := preload("stamps.gd")
const WorldExport := preload("world_export.gd")

var _models := ModelImport.new()
var _physics := PhysicsImport.new()
var _scenes := SceneImport.new()
var _worlds := WorldExport.new()


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_models, true)
	add_import_plugin(_physics, true)
	add_scene_post_import_plugin(_scenes)
	add_export_plugin(_worlds)
	var files := EditorInterface.get_resource_filesystem()
	files.sources_changed.connect(_import_outdated.unbind(1))
	# The add-on may have been enabled after the models were imported.
	_import_outdated.call_deferred()


func _exit_tree() -> void:
	var files := EditorInterface.get_resource_filesystem()
	files.sources_changed.disconnect(_import_outdated.unbind(1))
	remove_export_plugin(_worlds)
	remove_scene_post_import_plugin(_scenes)
	remove_import_plugin(_physics)
	GLTFDocument.unregister_gltf_document_extension(_models)


func _import_outdated() -> void:
	var files := EditorInterface.get_resource_filesystem()
	if files.is_scanning() or files.get_filesystem() == null:
		return
	var outdated := Stamps.find_outdated(files.get_filesystem())
	if not outdated.is_empty():
		files.reimport_files(outdated)
