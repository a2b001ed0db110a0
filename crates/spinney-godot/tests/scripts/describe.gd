extends "case.gd"


func run() -> void:
	var scene := add(load("res://out/models/props/crate.fbx.glb").instantiate())
	var kind := func(node: CollisionShape3D) -> String: return node.shape.get_class()
	same(all(scene, "MeshInstance3D").is_empty(), false)
	print("crate: ", " ".join(all(scene, "CollisionShape3D").map(kind)))
