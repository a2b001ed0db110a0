extends SceneTree
## A test or a measurement. Any error in its log fails it.


func _initialize() -> void:
	await process_frame
	await run()
	print("the case has ended")
	quit()


func run() -> void:
	await process_frame


func same(found: Variant, expected: Variant) -> void:
	if typeof(found) != typeof(expected) or found != expected:
		push_error("found %s, and expected %s" % [var_to_str(found), var_to_str(expected)])


func near(found: float, expected: float, tolerance: float) -> void:
	if not absf(found - expected) <= tolerance:
		push_error("found %f, and expected %f" % [found, expected])


func add(node: Node3D, place := Vector3.ZERO) -> Node3D:
	node.position = place
	root.add_child(node)
	return node


func add_world(path := "res://out/world.toml") -> Node3D:
	# By name, so that this script also runs without the add-on.
	var world: Node3D = ClassDB.instantiate("SpinneyWorld")
	world.world = path
	return add(world)


func step(frames: int) -> void:
	for frame in frames:
		await physics_frame


func cast(from: Vector3, direction: Vector3) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(from, from + direction * 100.0)
	return root.world_3d.direct_space_state.intersect_ray(ray)


func all(top: Node, type: String) -> Array[Node]:
	return top.find_children("*", type, true, false)


## What `spinney scatter` listed.
func listed() -> Array:
	return JSON.parse_string(FileAccess.get_file_as_string("res://plants.json")).instances
