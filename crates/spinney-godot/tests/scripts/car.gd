extends "case.gd"

const FOLDER := "res://out/models/"


func run() -> void:
	var scene := add(load(FOLDER + "vehicles/car.fbx.glb").instantiate())
	var car := scene.get_node("Car")
	same(car.get_script().get_global_name(), &"VehicleComponent")
	same([car.hit_points, car.drivable, car.fuel], [250, true, 0.5])
	same(car.center_of_mass, Vector3(0, 0.1, 0.45))
	same(car.get_meta("mass_kg"), 1180.5)
	same(car.get_node("WheelFLGroup").get_meta("components"), PackedStringArray(["WheelComponent"]))

	# Its diagonal of 4.8 m covers a quarter of the screen from 12.5 m, and an eighth from 25 m.
	var levels := all(car.get_node("BodyGroup"), "MeshInstance3D")
	var ranges := levels.map(
		func(level: MeshInstance3D) -> Array:
			return [roundi(level.visibility_range_begin), roundi(level.visibility_range_end)]
	)
	same(ranges, [[0, 13], [13, 25], [25, 0]])
	same(all(scene, "MeshInstance3D").size(), 15)
	same(levels[0].get_active_material(1).resource_path, "res://materials/vehicles/rubber.tres")
	same(
		levels[0].get_active_material(0).albedo_texture.resource_path.get_base_dir(),
		"res://out/textures"
	)
	same(
		FileAccess.get_file_as_string(FOLDER + "vehicles/car.fbx.physics.glb.import").contains(
			"PackedScene"
		),
		false
	)

	var ball := RigidBody3D.new()
	ball.lock_rotation = true
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	shape.shape.radius = 0.2
	ball.add_child(shape)
	add(ball, Vector3(0, 3, -0.3))
	await step(90)
	near(ball.position.y, 1.6, 0.1)
	ball.free()
	car.position.y -= 1.0
	await step(2)
	var hit := cast(Vector3(0, 5, -0.3), Vector3.DOWN)
	near(hit.position.y, 0.4, 0.1)
	same(hit.collider.name, &"chassis")
	same(hit.collider.get_child(0).get_meta("physics_material"), "metal")
