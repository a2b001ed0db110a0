extends CharacterBody3D
## Walks, bumps into trunks and fells them.

const METERS_PER_SECOND := 4.0
const AXE_METERS := 3.0
const SAVE_FILE := "user://felled.txt"

@export var island: SpinneyWorld

@onready var _eyes: Camera3D = $Eyes


func _ready() -> void:
	if FileAccess.file_exists(SAVE_FILE):
		island.removed_keys = FileAccess.get_file_as_string(SAVE_FILE).split("\n", false)


func _physics_process(delta: float) -> void:
	_turn(Vector2(_axis(KEY_LEFT, KEY_RIGHT), _axis(KEY_UP, KEY_DOWN)) * 1.5 * delta)
	var step := (basis * Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S))).normalized()
	var speed := METERS_PER_SECOND * (4.0 if Input.is_key_pressed(KEY_SHIFT) else 1.0)
	velocity = step * speed + Vector3.UP * velocity.y + get_gravity() * delta
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_turn(event.relative * 0.004)
	elif event is InputEventKey and event.is_pressed() and event.physical_keycode == KEY_E:
		fell()


func fell() -> void:
	var reach := _eyes.global_transform * (Vector3.FORWARD * AXE_METERS)
	var ray := PhysicsRayQueryParameters3D.create(_eyes.global_position, reach)
	ray.exclude = [get_rid()]
	var key := island.key_of(get_world_3d().direct_space_state.intersect_ray(ray).get("collider"))
	if key.is_empty():
		return
	island.remove(key)
	var file := FileAccess.open(SAVE_FILE, FileAccess.WRITE)
	if file == null or not file.store_string("\n".join(island.removed_keys)):
		push_error("%s cannot be written" % SAVE_FILE)


func _turn(radians: Vector2) -> void:
	rotation.y -= radians.x
	_eyes.rotation.x = clampf(_eyes.rotation.x - radians.y, -1.5, 1.5)


static func _axis(minus: Key, plus: Key) -> float:
	return float(Input.is_physical_key_pressed(plus)) - float(Input.is_physical_key_pressed(minus))
