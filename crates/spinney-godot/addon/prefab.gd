@tool
extends RefCounted
## A prefab file, checked so far that the import can rely on its form.

const VERSION := 1
const ENTITY := {
	"name": TYPE_STRING,
	"translation": 3.0,
	"rotation": 4.0,
	"scale": 3.0,
	"properties": TYPE_DICTIONARY,
	"components": TYPE_ARRAY,
}
const COMPONENTS := {
	"mesh": {"lods": TYPE_ARRAY},
	"collider": {"shape": TYPE_STRING, "node": TYPE_FLOAT},
	"socket": {"name": TYPE_STRING},
	"custom": {"name": TYPE_STRING},
}
const LEVEL := {"node": TYPE_FLOAT, "screen_coverage": TYPE_FLOAT, "materials": TYPE_ARRAY}
const MEASURES := {
	"box": {"center": 3.0, "size": 3.0},
	"sphere": {"center": 3.0, "radius": TYPE_FLOAT},
	"capsule": {"center": 3.0, "radius": TYPE_FLOAT, "height": TYPE_FLOAT},
}

var entities: Array = []
## The path of the physics file, if there is one.
var physics := ""
## For each entity, its place in the whole prefab.
var transforms: Array[Transform3D] = []


## Returns what is wrong with the file, or "". `nodes` is how many its model has.
func read(path: String, nodes: int) -> String:
	var json := JSON.new()
	if json.parse(FileAccess.get_file_as_string(path)) != OK:
		return "line %d: %s" % [json.get_error_line() + 1, json.get_error_message()]
	if not _has(json.data, {"version": TYPE_FLOAT, "entities": TYPE_ARRAY}):
		return "not a prefab"
	var data: Dictionary = json.data
	if data.version != VERSION:
		return "prefab version %d is unknown to this add-on" % data.version
	if data.get("physics") is String:
		physics = path.get_base_dir().path_join(data.physics)
	entities = data.entities
	for entity: Variant in entities:
		if not _is_entity(entity, nodes):
			return "entities[%d] is damaged, or is not of the model's build" % transforms.size()
		var parent: Variant = entity.get("parent")
		var above := Transform3D.IDENTITY if parent == null else transforms[parent]
		transforms.append(above * transform_of(entity))
	return ""


static func transform_of(entity: Dictionary) -> Transform3D:
	var basis := Basis(quaternion(entity.rotation)) * Basis.from_scale(vector(entity.scale))
	return Transform3D(basis, vector(entity.translation))


static func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


static func quaternion(numbers: Array) -> Quaternion:
	return Quaternion(numbers[0], numbers[1], numbers[2], numbers[3]).normalized()


func _is_entity(entity: Variant, nodes: int) -> bool:
	if not _has(entity, ENTITY):
		return false
	var parent: Variant = entity.get("parent")
	if parent != null and not (parent is float and parent >= 0 and parent < transforms.size()):
		return false
	return entity.components.all(_is_component.bind(nodes))


## One of a type or a shape that a later release adds passes, and is skipped.
static func _is_component(component: Variant, nodes: int) -> bool:
	if not _has(component, {"type": TYPE_STRING}):
		return false
	if not _has(component, COMPONENTS.get(component.type, {})):
		return false
	if component.type == "collider":
		return _has(component, MEASURES.get(component.shape, {}))
	var is_level := func(level: Variant) -> bool:
		return _has(level, LEVEL) and level.node >= 0 and level.node < nodes
	return component.type != "mesh" or component.lods.all(is_level)


## Each of `form` is a type or, as a float, the length of a list of numbers.
static func _has(table: Variant, form: Dictionary) -> bool:
	if table is not Dictionary:
		return false
	for key: String in form:
		var value: Variant = table.get(key)
		if form[key] is float:
			var is_number := func(item: Variant) -> bool: return item is float
			if not (value is Array and value.size() == form[key] and value.all(is_number)):
				return false
		elif typeof(value) != form[key]:
			return false
	return true
