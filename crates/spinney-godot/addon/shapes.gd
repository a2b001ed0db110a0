@tool
extends RefCounted
## Makes a prefab's colliders into shapes, in the space of the whole prefab.

const Prefab := preload("prefab.gd")

var _path: String
var _state: GLTFState


func _init(physics_file: String) -> void:
	_path = physics_file


## Has `shape` and `pose`. It has `error` instead if the physics file lacks the triangles, and is
## empty for a shape that a later release adds.
func make(collider: Dictionary, prefab_from_entity: Transform3D) -> Dictionary:
	var shape: Shape3D
	match collider.shape:
		"mesh", "convex":
			return _of_triangles(collider, prefab_from_entity)
		"box":
			shape = BoxShape3D.new()
			shape.size = Prefab.vector(collider.size)
		"sphere":
			shape = SphereShape3D.new()
			shape.radius = collider.radius
		"capsule":
			shape = CapsuleShape3D.new()
			# Godot's height includes the caps.
			shape.height = collider.height + 2.0 * collider.radius
			shape.radius = collider.radius
		_:
			return {}
	var turn := Prefab.quaternion(collider.get("rotation", [0, 0, 0, 1]))
	return {"shape": shape, "pose": Transform3D(Basis(turn), Prefab.vector(collider.center))}


func _of_triangles(collider: Dictionary, prefab_from_entity: Transform3D) -> Dictionary:
	if not FileAccess.file_exists(_path):
		return {"error": "its physics file is missing"}
	if _state == null:
		_state = GLTFState.new()
		GLTFDocument.new().append_from_file(_path, _state)
	var faces := _faces(collider.node, prefab_from_entity, _state.get_nodes(), _state.get_meshes())
	if faces.is_empty():
		return {"error": "%s has no triangles at node %d" % [_path.get_file(), collider.node]}
	if collider.shape == "mesh":
		var mesh := ConcavePolygonShape3D.new()
		mesh.set_faces(faces)
		# A rock that the artist left open must not let a body in from behind.
		mesh.backface_collision = true
		return {"shape": mesh, "pose": Transform3D.IDENTITY}
	var corners: Dictionary[Vector3, bool] = {}
	for corner in faces:
		corners[corner] = true
	var hull := ConvexPolygonShape3D.new()
	hull.points = PackedVector3Array(corners.keys())
	return {"shape": hull, "pose": Transform3D.IDENTITY}


static func _faces(
	index: int, above: Transform3D, nodes: Array[GLTFNode], meshes: Array[GLTFMesh]
) -> PackedVector3Array:
	var faces := PackedVector3Array()
	if index < 0 or index >= nodes.size():
		return faces
	var node := nodes[index]
	var transform := above * node.xform
	if node.mesh >= 0 and node.mesh < meshes.size():
		var mesh := meshes[node.mesh].mesh
		for surface in mesh.get_surface_count():
			var arrays := mesh.get_surface_arrays(surface)
			var points: PackedVector3Array = transform * arrays[Mesh.ARRAY_VERTEX]
			for corner: int in arrays[Mesh.ARRAY_INDEX]:
				faces.append(points[corner])
	for child in node.children:
		faces.append_array(_faces(child, transform, nodes, meshes))
	return faces
