@tool
extends RefCounted
## Gives an entity's node its properties, its socket and the game's own scripts.

static var _not_in_a_name := RegEx.create_from_string("^(?=\\d)|[^A-Za-z0-9_]")


static func apply(scene: Node, node: Node, plan: Dictionary) -> void:
	for key: String in plan.properties:
		if not key.is_empty():
			node.set_meta(_not_in_a_name.sub(key, "_", true), plan.properties[key])
	if plan.has("socket"):
		node.set_meta("socket", plan.socket)
		node.add_to_group("sockets", true)
	for custom: Dictionary in plan.customs:
		var script := _find_class(custom.name)
		if script:
			var values: Dictionary = plan.properties.merged(custom.get("properties", {}), true)
			_fill(_attach(scene, node, script, custom.name), script, values)
	if not plan.customs.is_empty():
		var name_of := func(custom: Dictionary) -> String: return custom.name
		node.set_meta("components", PackedStringArray(plan.customs.map(name_of)))


static func _find_class(name: String) -> Script:
	for entry in ProjectSettings.get_global_class_list():
		if entry["class"] == name:
			var script := load(entry.path) as Script
			if script and ClassDB.is_parent_class(script.get_instance_base_type(), "Node"):
				return script
	return null


## A node has one script, of its own type. Any other goes on a new child.
static func _attach(scene: Node, node: Node, script: Script, name: String) -> Node:
	if node.get_script() != null or not node.is_class(script.get_instance_base_type()):
		var child: Node = ClassDB.instantiate(script.get_instance_base_type())
		child.name = name
		node.add_child(child, true)
		child.owner = scene
		node = child
	node.set_script(script)
	return node


static func _fill(node: Node, script: Script, values: Dictionary) -> void:
	for property in script.get_script_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and values.has(property.name):
			node.set(property.name, _convert(values[property.name], property.type))


static func _convert(value: Variant, type: Variant.Type) -> Variant:
	var numbers := PackedFloat64Array(value) if value is Array else PackedFloat64Array()
	if type == TYPE_VECTOR2 and numbers.size() == 2:
		return Vector2(numbers[0], numbers[1])
	if type == TYPE_VECTOR3 and numbers.size() == 3:
		return Vector3(numbers[0], numbers[1], numbers[2])
	if type == TYPE_COLOR and numbers.size() in [3, 4]:
		return Color(numbers[0], numbers[1], numbers[2], numbers[3] if numbers.size() > 3 else 1.0)
	return value if type == TYPE_NIL else type_convert(value, type)
