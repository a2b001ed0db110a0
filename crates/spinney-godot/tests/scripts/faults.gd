extends "case.gd"
## It logs three errors.

const LIVE := "res://out/live.toml"


func run() -> void:
	add(Camera3D.new())
	same(add_world("res://absent.toml").settle(), false)
	var text := FileAccess.get_file_as_string("res://out/world.toml")
	_write(text)
	var world := add_world(LIVE)
	world.settle()
	_write(text.replace("sector_point_density = 2", "sector_point_density = 4"))
	var start := Time.get_ticks_msec()
	while world.instance_count() < 1296 and Time.get_ticks_msec() < start + 60_000:
		await process_frame

	_write("sede = 1")
	world.reload()
	world.remove("oak")
	await step(3)
	same(world.instance_count(), 1296)


func _write(text: String) -> void:
	FileAccess.open(LIVE, FileAccess.WRITE).store_string(text)
