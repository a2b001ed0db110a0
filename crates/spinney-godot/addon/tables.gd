@tool
extends RefCounted
## Rewrites a model's glTF tables by its prefab, and leaves a plan in each node's extras.

const Prefab := preload("prefab.gd")
const Shapes := preload("shapes.gd")

## Levels switch by distance in Godot, so they assume its default camera.
const FIELD_OF_VIEW_DEGREES := 75.0
const MATERIAL_EXTENSIONS: PackedStringArray = ["tres", "res", "material"]

## Where a material would be found, were it there.
var missing_materials := PackedStringArray()

var _json: Dictionary
var _nodes: Array
var _model: String
## Godot would make a body or a wheel of a node whose name has one of these.
var _suffix := RegEx.create_from_string(
	"(?i)[-_$](wheel|vehicle|rigid|noimp|(conv)?col(only)?)(?=[\\d\\s_.]*$)"
)


func _init(json: Dictionary, model: String) -> void:
	_json = json
	_nodes = json.get_or_add("nodes", [])
	_model = model


## Returns what is wrong, or "".
func apply(prefab: Prefab) -> String:
	var shapes := Shapes.new(prefab.physics)
	var owners := _find_entities(prefab.entities)
	var is_hidden: Array[bool] = []
	for index in owners.size():
		var entity: Dictionary = prefab.entities[index]
		var plan := _plan(owners[index])
		var parent: Variant = entity.get("parent")
		is_hidden.append(entity.get("hidden") == true or (parent != null and is_hidden[parent]))
		plan.merge({"name": entity.name, "properties": entity.properties, "customs": []})
		plan.is_hidden = is_hidden[index]
		for component: Dictionary in entity.components:
			match component.type:
				"socket":
					plan.socket = component.name
				"custom":
					plan.customs.append(component)
				"collider":
					var made := shapes.make(component, prefab.transforms[index])
					if made.has("error"):
						return made.error
					if made.has("shape"):
						_add_collider(owners[index], component, made, prefab.transforms[index])
		# Last, as it depends on whether the entity has got other children.
		for component: Dictionary in entity.components:
			if component.type == "mesh":
				_add_levels(owners[index], component, index, prefab.transforms[index])
	for node: Dictionary in _nodes:
		node.name = _suffix.sub(node.get("name", ""), "$0_node", true)
	return ""


## Finds each entity's node by its name, so that it follows clips. One without a node gets one.
func _find_entities(entities: Array) -> Array[int]:
	var scenes: Array = _json.get_or_add("scenes", [{}])
	var roots: Array = scenes[_json.get("scene", 0)].get_or_add("nodes", [])
	var is_level: Dictionary[int, bool] = {}
	for entity: Dictionary in entities:
		for component: Dictionary in entity.components:
			for level: Dictionary in component.lods if component.type == "mesh" else []:
				is_level[int(level.node)] = true

	var found: Array[int] = []
	# By the parent's node, and then by name.
	var unclaimed: Dictionary[int, Dictionary] = {}
	for entity: Dictionary in entities:
		var parent: int = -1 if entity.get("parent") == null else found[entity.parent]
		var siblings: Array = roots if parent < 0 else _children(parent)
		if not unclaimed.has(parent):
			unclaimed[parent] = {}
			for child: int in siblings:
				if not is_level.has(child):
					var name: String = _nodes[child].get("name", "").trim_suffix(".node")
					unclaimed[parent].get_or_add(name, []).append(child)
		var node: Variant = unclaimed[parent].get(entity.name.trim_suffix(".node"), []).pop_front()
		if node == null:
			var table := {"name": entity.name}
			for key: String in ["translation", "rotation", "scale"]:
				table[key] = entity[key]
			node = _add_node(siblings, table)
		found.append(node)
	return found


func _add_levels(owner: int, mesh: Dictionary, part: int, transform: Transform3D) -> void:
	var bounds := AABB()
	if mesh.get("bounds") is Dictionary:
		var low := Prefab.vector(mesh.bounds.min)
		bounds = AABB(low, Prefab.vector(mesh.bounds.max) - low)
	var scale := transform.basis.get_scale().abs()
	var size := bounds.size.length() * scale[scale.max_axis_index()]
	var meters := size / (2.0 * tan(deg_to_rad(FIELD_OF_VIEW_DEGREES) / 2.0))
	var begin := 0.0
	for index: int in mesh.lods.size():
		var lod: Dictionary = mesh.lods[index]
		var node := int(lod.node)
		_nodes[node].get("extensions", {}).erase("MSFT_lod")
		if index > 0:
			_children(owner).append(node)
		if mesh.lods.size() == 1 and _can_merge(owner, node):
			_merge(owner, node)
			node = owner
		var end: float = meters / lod.screen_coverage if lod.screen_coverage > 0.0 else 0.0
		var level := {"part": part, "level": index, "size": size, "coverage": lod.screen_coverage}
		var plan := {"level": level, "range": Vector2(begin, end), "bounds": transform * bounds}
		plan.is_impostor = lod.get("impostor") == true
		plan.is_hidden = _plan(owner).is_hidden
		_plan_meshes(node, plan, lod.materials.duplicate(), node != owner)
		begin = end
		# A prefab from before there were bounds stays at its finest level.
		if size == 0.0:
			return


## A part of one level is then itself the mesh, under the artist's name.
func _can_merge(owner: int, level: int) -> bool:
	var is_joint := func(skin: Dictionary) -> bool: return float(owner) in skin.joints
	var is_plain := func(key: String) -> bool:
		return key in ["name", "mesh", "skin", "weights", "extras"]
	var is_taken: bool = _nodes[owner].has("camera") or _nodes[owner].has("extensions")
	# Godot parts a skinned mesh from a node that has children.
	is_taken = is_taken or (_nodes[level].has("skin") and _children(owner).size() > 1)
	return (
		_nodes[level].keys().all(is_plain)
		and not is_taken
		and not _json.get("skins", []).any(is_joint)
	)


func _merge(owner: int, level: int) -> void:
	for key: String in ["mesh", "skin", "weights"]:
		if _nodes[level].has(key):
			_nodes[owner][key] = _nodes[level][key]
			_nodes[level].erase(key)
	_children(owner).erase(float(level))
	for animation: Dictionary in _json.get("animations", []):
		for channel: Dictionary in animation.channels:
			if channel.target.get("node") == level:
				channel.target.node = owner


## `materials` are those of the primitives that are still to come, depth first.
func _plan_meshes(node: int, level: Dictionary, materials: Array, goes_deeper: bool) -> void:
	if _nodes[node].has("mesh"):
		var plan := _plan(node)
		plan.merge(level)
		plan.merge({"materials": [], "has_data": []})
		for primitive: Dictionary in _json.meshes[_nodes[node].mesh].primitives:
			plan.materials.append(_find_material(materials.pop_front()))
			# Godot drops an attribute of another name.
			var attributes: Dictionary = primitive.attributes
			if attributes.has("_COLOR_0"):
				attributes.get_or_add("COLOR_0", attributes._COLOR_0)
			plan.has_data.append(attributes.get("_COLOR_0", -1) == attributes.get("COLOR_0"))
	for child: int in _nodes[node].get("children", []) if goes_deeper else []:
		_plan_meshes(child, level, materials, true)


## Looks in the model's folder and each above it. Returns "" for none.
func _find_material(path: Variant) -> String:
	if path is not String or path.get_extension().to_lower() not in MATERIAL_EXTENSIONS:
		return ""
	var folder := _model
	while folder != folder.get_base_dir():
		folder = folder.get_base_dir()
		if FileAccess.file_exists(folder.path_join(path)):
			return folder.path_join(path)
	missing_materials.append(folder.path_join(path))
	return ""


## The colliders of one entity and compound share a body, which gets a node of its own.
func _add_collider(
	owner: int, collider: Dictionary, shape: Dictionary, transform: Transform3D
) -> void:
	var compound: String = collider.name if collider.get("name") is String else "Body"
	var bodies: Dictionary = _plan(owner).get_or_add("bodies", {})
	if not bodies.has(compound):
		bodies[compound] = _add_node(_children(owner), {"name": "SpinneyBody"})
		_plan(bodies[compound]).body = {"name": compound, "shapes": []}
	shape.material = collider.get("material")
	var body: Dictionary = _plan(bodies[compound]).body
	# The measures have every scale applied, so the body stands where the whole prefab does.
	var is_flat := is_zero_approx(transform.basis.determinant() * 1e12)
	body.transform = Transform3D.IDENTITY if is_flat else transform.affine_inverse()
	body.shapes.append(shape)


func _add_node(siblings: Array, table: Dictionary) -> int:
	siblings.append(_nodes.size())
	_nodes.append(table)
	return _nodes.size() - 1


func _children(node: int) -> Array:
	return _nodes[node].get_or_add("children", [])


func _plan(node: int) -> Dictionary:
	if _nodes[node].get("extras") is not Dictionary:
		_nodes[node].extras = {}
	return _nodes[node].extras.get_or_add("spinney", {})
