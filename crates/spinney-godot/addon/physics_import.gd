@tool
extends EditorImportPlugin
## Claims physics files, so that they become no scenes. Their model's import reads them.


func _get_importer_name() -> String:
	return "spinney.physics"


func _get_visible_name() -> String:
	return "Colliders of a spinney model"


func _get_recognized_extensions() -> PackedStringArray:
	return ["physics.glb"]


func _get_save_extension() -> String:
	return ""


func _get_resource_type() -> String:
	return ""


func _get_priority() -> float:
	return 2.0


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return []


func _can_import_threaded() -> bool:
	return true


func _import(
	_source: String,
	_save_path: String,
	_options: Dictionary,
	_variants: Array[String],
	_generated: Array[String]
) -> Error:
	return OK
