extends "case.gd"


func run() -> void:
	RenderingServer.set_default_clear_color(Color.BLUE)
	var camera: Camera3D = add(Camera3D.new(), Vector3(0, 12, 0))
	camera.fov = 45.0
	var world := add_world()
	world.has_ground = false
	world.wind = Vector2.ZERO
	add(DirectionalLight3D.new())
	world.settle()
	var still := await _take()

	var boxes: Array[Rect2] = []
	var distances: Array[float] = []
	for plant: Dictionary in listed():
		var foot := Vector3(plant.position[0], plant.position[1], plant.position[2])
		var crown := camera.unproject_position(foot + Vector3.UP * 4.0 * plant.scale)
		if root.get_visible_rect().has_point(crown):
			same(still.get_bitv(crown), true)
			distances.append(foot.length())
		var box := Rect2(crown, Vector2.ZERO)
		for corner in 8:
			var offset := AABB(Vector3(-2.6, -0.3, -2.6), Vector3(5.2, 9.6, 5.2)).get_endpoint(
				corner
			)
			box = box.expand(camera.unproject_position(foot + offset * plant.scale))
		boxes.append(box.grow(1.5))
	same([distances.min() < 70.0, distances.max() > 500.0], [true, true])
	var outside := still.duplicate() as BitMap
	for box in boxes:
		outside.set_bit_rect(Rect2i(box.grow(0.5)), false)
	same(outside.get_true_bit_count(), 0)

	same((await _take()).data, still.data)
	world.wind = Vector2(0.1, 0)
	world.settle()
	same((await _take()).data == still.data, false)


## For each pixel, whether it is anything but the blue behind.
func _take() -> BitMap:
	await process_frame
	await RenderingServer.frame_post_draw
	var image := root.get_texture().get_image()
	var bits := BitMap.new()
	bits.create(image.get_size())
	for y in image.get_height():
		for x in image.get_width():
			bits.set_bit(x, y, image.get_pixel(x, y).b < 0.8)
	return bits
