extends "case.gd"
## The node's time in each frame of a flight at 30 m/s.

const FRAMES := 1200
const METERS_ABOVE_GROUND := 8.0


func run() -> void:
	var camera := add(Camera3D.new(), Vector3(0, 70, 400))
	var world := add_world()
	world.settle()
	var times: Array[float] = []
	for frame in FRAMES:
		camera.position.z -= 0.5
		var hit := cast(camera.position + Vector3.UP * 20.0, Vector3.DOWN)
		if hit and world.key_of(hit.collider).is_empty():
			camera.position.y = hit.position.y + METERS_ABOVE_GROUND
		await process_frame
		times.append(world.spent_ms)
	times.sort()
	var over := FRAMES - times.bsearch(world.budget_ms, false)
	var numbers := [times[FRAMES / 2], times[FRAMES * 99 / 100], over, FRAMES]
	print("result: median %.2f ms, 99th percentile %.2f ms, over budget in %d of %d" % numbers)
