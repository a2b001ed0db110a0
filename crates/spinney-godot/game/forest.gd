extends Node3D
## Plants the island before the first frame. With `-- --screenshot FILE`, draws one and quits.

const PLACE := Vector3(46, 59, 48)
const TARGET := Vector3(42, 54, -100)

@onready var _island: SpinneyWorld = $Island


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() == 2 and arguments[0] == "--screenshot":
		await _take_picture(arguments[1])
	else:
		_island.settle()


func _take_picture(file: String) -> void:
	$Player.set_physics_process(false)
	get_viewport().get_camera_3d().look_at_from_position(PLACE, TARGET)
	var has_world := _island.settle()
	await RenderingServer.frame_post_draw
	var is_saved := get_viewport().get_texture().get_image().save_png(file) == OK
	get_tree().quit(0 if has_world and is_saved else 1)
