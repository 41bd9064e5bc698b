class_name NpccCrowd
extends Node
## Many NPCs with no node each, drawn by its parent: a [MultiMeshInstance3D] or a [MultiMeshInstance2D].
##
## Their events come through [signal NpccWorld.event_happened], where [code]by[/code] is a handle.

## A file that [code]npcc build[/code] wrote.
@export_file("*.npc.json") var behavior := ""

var world: NpccWorld
## Its NPCs, in the order of the mesh's instances.
var handles := PackedInt64Array()


func _ready() -> void:
	var parent := get_parent()
	if not (parent is MultiMeshInstance3D or parent is MultiMeshInstance2D) or not parent.multimesh:
		push_error("%s: its parent must be a MultiMeshInstance3D or MultiMeshInstance2D with a multimesh" % get_path())
		return
	# The buffer holds global transforms and nothing else.
	parent.top_level = true
	parent.transform = Transform2D() if parent is Node2D else Transform3D()
	parent.multimesh.instance_count = 0
	parent.multimesh.transform_format = MultiMesh.TRANSFORM_2D if parent is Node2D else MultiMesh.TRANSFORM_3D
	parent.multimesh.use_colors = false
	parent.multimesh.use_custom_data = false
	world = NpccWorld.of(self)
	if world:
		world.join(self)


func _exit_tree() -> void:
	if world:
		world.leave(self)
	handles.clear()
	request_ready()


## Adds an NPC, and returns its handle, or 0.
func spawn(position: Variant, props := {}) -> int:
	var type := world.type_of(behavior, self) if world else -1
	var handle: Variant = world.runtime.spawn(type, false, position, 0.0) if type >= 0 else null
	if type < 0 or not world.check(self):
		return 0
	handles.append(handle)
	for prop: String in props:
		world.runtime.set_field(handle, true, prop, props[prop])
		world.check(self)
	return handle


func remove(handle: int) -> void:
	world.runtime.remove(handle)


func get_fact(handle: int, fact: String) -> Variant:
	var value: Variant = world.runtime.get_field(handle, false, fact)
	world.check(self)
	return value


func set_fact(handle: int, fact: String, value: Variant) -> void:
	world.runtime.set_field(handle, false, fact, value)
	world.check(self)


## Sets [code]event.damaged[/code] on the next tick.
func damage(handle: int, amount: float, by: Variant = null) -> void:
	world.runtime.damage(handle, amount, by)
	world.check(self)


## For [NpccWorld].
func adopt(restored: Variant) -> void:
	handles = restored if restored else PackedInt64Array()


## For [NpccWorld].
func is_present() -> bool:
	return true


## For [NpccWorld].
func before_ticks(_delta: float) -> void:
	pass


## For [NpccWorld].
func after_ticks(_delta: float) -> void:
	handles = world.runtime.present(handles)
	var multimesh: MultiMesh = get_parent().multimesh
	if multimesh.instance_count != handles.size():
		multimesh.instance_count = handles.size()
	if handles:
		multimesh.buffer = world.runtime.transforms(handles)
