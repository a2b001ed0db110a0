extends "case.gd"


func run() -> void:
	var scene := add(load("res://out/rig.gltf.glb").instantiate())
	var meshes := all(scene, "MeshInstance3D")
	same(meshes.filter(func(mesh: MeshInstance3D) -> bool: return mesh.skin != null).size(), 3)
	same(scene.find_child("Knight_Head") is MeshInstance3D, true)
	same(all(scene, "VehicleWheel3D"), [] as Array[Node])

	var hand: Node3D = get_first_node_in_group("sockets")
	same(hand.get_meta("socket"), "hand")
	var player: AnimationPlayer = all(scene, "AnimationPlayer")[0]
	player.play("Lift")
	player.seek(0.5, true)
	player.pause()
	await step(3)
	near(hand.global_position.distance_to(Vector3(1, 1, 0)), 0.0, 0.01)
	# A sphere around a triangle that is 4 m wide and 1 m high, on the joint.
	var hit := cast(Vector3(2, 20, 0), Vector3.DOWN)
	near(hit.position.y, 1.5 + sqrt(17.0) / 2.0, 0.1)
