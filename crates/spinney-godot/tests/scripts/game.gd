extends "case.gd"


func run() -> void:
	var scene: PackedScene = load("res://forest.tscn")
	var game := add(scene.instantiate())
	var player: CharacterBody3D = game.get_node("Player")
	var island: SpinneyWorld = game.get_node("Island")
	await step(120)
	same(player.is_on_floor(), true)

	var is_birch := func(plant: Dictionary) -> bool: return plant.area == "avenue"
	var around := AABB(player.position - Vector3.ONE * 15.0, Vector3.ONE * 30.0)
	var tree: Dictionary = island.instances_in(around).filter(is_birch)[0]
	player.position = tree.position + Vector3(0, 1.3, 3)
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	await step(40)
	near(player.position.z - tree.position.z, 0.6, 0.35)
	player.position = tree.position + Vector3(0, 0, 1.5)
	player.fell()
	same(island.removed_keys, PackedStringArray([tree.key]))
	game.free()

	game = add(scene.instantiate())
	var trees: Array = game.get_node("Island").instances_in(around).filter(is_birch)
	same([trees.is_empty(), trees.has(tree)], [false, false])
