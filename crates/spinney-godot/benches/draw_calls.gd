extends "case.gd"
## The forest's draw calls, beside those of the same plants as the scenes that one drags in.


func run() -> void:
	add(Camera3D.new(), Vector3(46, 59, 48))
	var world := add_world()
	world.has_ground = false
	world.settle()
	var ours := await _draw_calls()

	var plants: Array = world.instances_in(AABB(Vector3.ONE * -1e4, Vector3.ONE * 2e4))
	world.free()
	# An instance is what a node gives the renderer. So many nodes would take gigabytes.
	var levels: Dictionary[String, Array] = {}
	var instances: Array[RID] = []
	for plant: Dictionary in plants:
		if not levels.has(plant.asset):
			var scene := add(load("res://out/" + plant.asset).instantiate(), Vector3.DOWN * 1e5)
			levels[plant.asset] = all(scene, "MeshInstance3D")
		var distance: float = plant.position.distance_to(root.get_camera_3d().position)
		for level: MeshInstance3D in levels[plant.asset]:
			var end := level.visibility_range_end
			if distance >= level.visibility_range_begin and (end == 0.0 or distance < end):
				var scenario := root.world_3d.scenario
				instances.append(RenderingServer.instance_create2(level.mesh.get_rid(), scenario))
				RenderingServer.instance_set_transform(instances[-1], plant.transform)
	var plain := await _draw_calls()
	for instance in instances:
		RenderingServer.free_rid(instance)
	var numbers := [plants.size(), ours, plain, float(ours) / plain]
	print("result: %d plants take %d draw calls, and one by one %d: %.3f" % numbers)


func _draw_calls() -> int:
	await process_frame
	await RenderingServer.frame_post_draw
	return root.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)
