extends "case.gd"
## The texture memory that all models take together.

const FOLDER := "res://out/models/props"


func run() -> void:
	var before := await _texture_bytes()
	var scenes: Array[PackedScene] = []
	for name in DirAccess.get_files_at(FOLDER):
		if name.ends_with(".fbx") or name.ends_with(".fbx.glb"):
			scenes.append(load(FOLDER.path_join(name)))
	var bytes := await _texture_bytes() - before
	print("result: %d models take %d bytes of textures" % [scenes.size(), bytes])


func _texture_bytes() -> int:
	await process_frame
	await RenderingServer.frame_post_draw
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)
