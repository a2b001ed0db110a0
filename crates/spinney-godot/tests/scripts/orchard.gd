extends "case.gd"

const EVERYWHERE := AABB(Vector3.ONE * -1e4, Vector3.ONE * 2e4)

var _keys: Dictionary[Vector3, String] = {}
var _camera: Camera3D


func run() -> void:
	for plant: Dictionary in listed():
		_keys[Vector3(plant.position[0], plant.position[1], plant.position[2])] = plant.key
	_camera = add(Camera3D.new(), Vector3(1, 6, 1))
	for case: Callable in [_plants, _felling, _viewers, _origin, _own_ground]:
		var world := add_world()
		world.settle()
		await step(2)
		await case.call(world)
		world.free()


func _plants(world: SpinneyWorld) -> void:
	var found: Dictionary[Vector3, String] = {}
	for plant in world.instances_in(EVERYWHERE):
		found[plant.position] = plant.key
	same([world.instance_count(), found], [324, _keys])
	var runs := all(world, "MultiMeshInstance3D")
	var drawn := 0
	for node: MultiMeshInstance3D in runs:
		drawn += node.multimesh.instance_count
	same([runs.size(), drawn], [81, 324])
	near(cast(Vector3(4, 9, 4), Vector3.DOWN).position.y, 5.0, 1e-3)


func _felling(world: SpinneyWorld) -> void:
	same(_first_trunk(world), _keys[Vector3(8, 5, 0)])
	world.remove(_first_trunk(world))
	var saved := JSON.stringify(world.removed_keys)
	world.settle()
	await step(2)
	same(_first_trunk(world), _keys[Vector3(16, 5, 0)])
	world.restore(_keys[Vector3(8, 5, 0)])
	world.settle()
	await step(2)
	same(_first_trunk(world), _keys[Vector3(8, 5, 0)])

	var later := add_world()
	later.removed_keys = JSON.parse_string(saved)
	later.settle()
	same(later.instance_count(), 323)
	later.free()


func _viewers(world: SpinneyWorld) -> void:
	var bodies := all(world, "StaticBody3D").size()
	var walker := add(Node3D.new(), Vector3(321, 6, 1))
	world.viewers = [walker]
	world.settle()
	await step(2)
	same([_first_trunk(world), all(world, "StaticBody3D").size() < 2 * bodies], ["", true])
	near(cast(Vector3(321, 6, 0), Vector3.RIGHT).position.x, 327.7, 0.3)
	world.viewers.append(_camera)
	world.settle()
	same(world.instance_count(), 648)
	walker.free()
	world.settle()
	same(world.instance_count(), 324)


func _origin(world: SpinneyWorld) -> void:
	world.origin = Vector3(3, 0, 0)
	await step(3)
	same(_first_trunk(world), _keys[Vector3(8, 5, 0)])
	near(cast(Vector3(1, 6, 0), Vector3.RIGHT).position.x, 4.7, 0.3)


func _own_ground(world: SpinneyWorld) -> void:
	var plane := MeshInstance3D.new()
	plane.mesh = PlaneMesh.new()
	plane.mesh.size = Vector2(20, 20)
	var map := CollisionShape3D.new()
	map.shape = HeightMapShape3D.new()
	map.shape.map_width = 21
	map.shape.map_depth = 21
	for ground: Node3D in [plane, map]:
		world.ground = add(ground, Vector3(0, -2, 0))
		world.settle()
		var on_it := world.instances_in(AABB(Vector3(-10, -2.01, -10), Vector3(20, 0.02, 20)))
		same([world.instance_count(), on_it.size()], [9, 9])
	await step(2)
	same(cast(Vector3(4, 9, 4), Vector3.DOWN), {})


func _first_trunk(world: SpinneyWorld) -> String:
	return world.key_of(cast(Vector3(1, 6, 0), Vector3.RIGHT).get("collider"))
