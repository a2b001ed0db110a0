@tool
extends RefCounted
## Remembers which other files a model's import read, since Godot watches only the model.

const FOLDER := "res://.godot/spinney"


static func prefab_of(model: String) -> String:
	return model.trim_suffix(".glb") + ".prefab.json"


## An input may be missing: then its arrival is the change.
static func record(model: String, inputs: PackedStringArray) -> void:
	var hashes: Dictionary[String, String] = {}
	for input in inputs:
		hashes[input] = _hash(input)
	DirAccess.make_dir_recursive_absolute(FOLDER)
	var file := FileAccess.open(FOLDER.path_join(model.md5_text()), FileAccess.WRITE)
	if file:
		file.store_string(JSON.stringify(hashes))


static func find_outdated(folder: EditorFileSystemDirectory) -> PackedStringArray:
	var outdated := PackedStringArray()
	for index in folder.get_file_count():
		var path := folder.get_file_path(index)
		var is_scene := path.ends_with(".glb") and folder.get_file_type(index) == "PackedScene"
		if is_scene and folder.get_file_import_is_valid(index) and _is_outdated(path):
			outdated.append(path)
	for index in folder.get_subdir_count():
		outdated.append_array(find_outdated(folder.get_subdir(index)))
	return outdated


static func _is_outdated(model: String) -> bool:
	var stamp := FOLDER.path_join(model.md5_text())
	if not FileAccess.file_exists(stamp):
		return FileAccess.file_exists(prefab_of(model))
	var hashes: Variant = JSON.parse_string(FileAccess.get_file_as_string(stamp))
	if hashes is not Dictionary:
		return true
	for input: String in hashes:
		if hashes[input] != _hash(input):
			return true
	return false


static func _hash(path: String) -> String:
	return FileAccess.get_md5(path) if FileAccess.file_exists(path) else ""
