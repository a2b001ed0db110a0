@tool
extends EditorExportPlugin
## Adds built worlds and their data to an export. They are no resources, so Godot leaves them out.

const FIRST_WORDS := "# Built by spinney."


func _get_name() -> String:
	return "Spinney"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_add_worlds("res://")


func _add_worlds(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for name in DirAccess.get_files_at(folder):
		var path := folder.path_join(name)
		if name.ends_with(".toml") and FileAccess.get_file_as_string(path).begins_with(FIRST_WORDS):
			_add_world(path)
	for name in DirAccess.get_directories_at(folder):
		if not name.begins_with("."):
			_add_worlds(folder.path_join(name))


func _add_world(path: String) -> void:
	add_file(path, FileAccess.get_file_as_bytes(path), false)
	var data := path + ".data"
	for name in DirAccess.get_files_at(data) if DirAccess.dir_exists_absolute(data) else []:
		add_file(data.path_join(name), FileAccess.get_file_as_bytes(data.path_join(name)), false)
