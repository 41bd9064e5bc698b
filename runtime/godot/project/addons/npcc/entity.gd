@tool
class_name NpccEntity
extends Node
## What [NpccNpc], [NpccThing] and [NpccPlayer] share. Each makes an entity of its parent, a [Node3D] or a [Node2D].
##
## Positions are the game's own: a [Vector3], or a [Vector2] in pixels. Another entity is its npcc node, or its handle
## if it is in an [NpccCrowd].

## Its behaviour's [code]gone[/code] held, and it has left the world. The node stays until you free it.
signal gone

const PROPS := "props/"

## A file that [code]npcc build[/code] wrote. Its props appear below.
@export_file("*.npc.json") var behavior := "":
	set(path):
		behavior = path
		notify_property_list_changed()
		update_configuration_warnings()

var world: NpccWorld
## The runtime's name for it, or 0 while it is not in a world.
var handle := 0
## For [NpccWorld].
var handles: PackedInt64Array:
	get:
		return PackedInt64Array([handle] if handle else [])

## Those that differ from the behaviour's defaults.
var _props := {}
var _declared := {}
## The parent's position as it was last seen or set, to tell when something else has moved it.
var _known_position: Variant


func _ready() -> void:
	if Engine.is_editor_hint():
		return
	if get_parent() is not Node3D and get_parent() is not Node2D:
		push_error("%s: its parent must be a Node3D or a Node2D" % get_path())
		return
	world = NpccWorld.of(self)
	if world:
		_spawn()


func _exit_tree() -> void:
	if world:
		_leave()
	request_ready()


func get_fact(fact: String) -> Variant:
	return _ask(&"get_field", [false, fact])


func set_fact(fact: String, value: Variant) -> void:
	_ask(&"set_field", [false, fact, value])


func get_prop(prop: String) -> Variant:
	return _ask(&"get_field", [true, prop])


## Before it is ready, this sets what it will start with.
func set_prop(prop: String, value: Variant) -> void:
	_props[prop] = value
	if Engine.is_editor_hint() and is_same(value, _property_get_revert(PROPS + prop)):
		# Left out of the scene, it follows the behaviour's default.
		_props.erase(prop)
	if handle:
		_ask(&"set_field", [true, prop, value])


## Sets [code]event.damaged[/code] on the next tick.
func damage(amount: float, by: Variant = null) -> void:
	_ask(&"damage", [amount, by])


## Sends it a message that a behaviour declares.
func send_message(message: String, fields := {}, by: Variant = null) -> void:
	_ask(&"send_message", [message, fields, by])


## Scales the range at which it is seen: 0.5 for a crouch, say.
func set_visibility(scale: float) -> void:
	_ask(&"set_visibility", [scale])


## Whether it is in a world: not before it is ready, nor after it is [signal gone].
func is_present() -> bool:
	return handle != 0


## For [NpccWorld]: takes the handles that a restored world has for it, or null if the save does not know of it.
func adopt(restored: Variant) -> void:
	if restored == null:
		_spawn()
	elif restored.is_empty():
		_go()
	else:
		_bind(restored[0])
		_place_parent(world.runtime.pose(handle))


## For [NpccWorld].
func before_ticks(_delta: float) -> void:
	if get_parent().global_position != _known_position:
		_known_position = get_parent().global_position
		_ask(&"set_pose", [_known_position, _parent_rotation(), null])


## For [NpccWorld].
func after_ticks(_delta: float) -> void:
	pass


## For [NpccWorld].
func receive(event: Dictionary) -> void:
	if event.event == "npc.gone":
		_go()


func _is_player() -> bool:
	return false


func _spawn() -> void:
	handle = 0
	var has_type := not (_is_player() and behavior.is_empty())
	var type := world.type_of(behavior, self) if has_type else -1
	var spawned: Variant = null
	if type >= 0 or not has_type:
		spawned = world.runtime.spawn(type, _is_player(), get_parent().global_position, _parent_rotation())
	if not world.check(self) or not spawned:
		_leave()
		return
	_bind(spawned)
	for prop: String in _props:
		set_prop(prop, _props[prop])


func _bind(entity: int) -> void:
	handle = entity
	_known_position = get_parent().global_position
	world.join(self)
	_ask(&"bind_node", [self, String(get_parent().name)])


## It stays a member of the world, so that restoring an earlier save brings it back.
func _go() -> void:
	if handle:
		handle = 0
		gone.emit()


func _leave() -> void:
	world.leave(self)
	handle = 0


## Calls the runtime about this entity, and reports a refusal as this node's.
func _ask(method: StringName, arguments := []) -> Variant:
	if not handle:
		push_error("%s: it is not in a world" % (get_path() if is_inside_tree() else NodePath(name)))
		return null
	var result: Variant = world.runtime.callv(method, [handle] + arguments)
	world.check(self)
	return result


func _parent_rotation() -> float:
	return get_parent().global_rotation if get_parent() is Node2D else get_parent().global_rotation.y


func _place_parent(pose: Array) -> void:
	get_parent().global_position = pose[0]
	_known_position = get_parent().global_position


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	if get_parent() is not Node3D and get_parent() is not Node2D:
		warnings.append("Its parent must be a Node3D or a Node2D.")
	if behavior.is_empty() and not _is_player():
		warnings.append("Choose a behaviour: a .npc.json file that npcc build wrote.")
	return warnings


func _get_property_list() -> Array[Dictionary]:
	_read_declarations()
	var list: Array[Dictionary] = []
	for prop: String in _declared:
		var members: PackedStringArray = _declared[prop].members
		# An entity cannot be chosen before it exists.
		if _declared[prop].default != null:
			list.append({
				name = PROPS + prop, type = typeof(_declared[prop].default),
				hint = PROPERTY_HINT_ENUM if members else PROPERTY_HINT_NONE, hint_string = ",".join(members),
				usage = PROPERTY_USAGE_DEFAULT if prop in _props else PROPERTY_USAGE_EDITOR,
			})
	# Saving a scene before its behaviours are built must not lose their props.
	for prop: String in _props:
		if prop not in _declared:
			list.append({name = PROPS + prop, type = typeof(_props[prop]), usage = PROPERTY_USAGE_DEFAULT})
	return list


func _read_declarations() -> void:
	var scale := 0.0
	if get_parent() is Node2D:
		var worlds := owner.find_children("*", "NpccWorld") if owner else []
		scale = worlds[0].pixels_per_metre if worlds else 32.0
	var text := FileAccess.get_file_as_string(behavior) if behavior else ""
	var described: Variant = NpccRuntime.create(0, scale).describe_props(text)
	_declared.clear()
	for prop: Dictionary in described if described else []:
		_declared[prop.name] = prop


func _get(property: StringName) -> Variant:
	return _props.get(property.trim_prefix(PROPS), _property_get_revert(property)) if property.begins_with(PROPS) else null


func _set(property: StringName, value: Variant) -> bool:
	if property.begins_with(PROPS):
		set_prop(property.trim_prefix(PROPS), value)
	return property.begins_with(PROPS)


func _property_can_revert(property: StringName) -> bool:
	return property.begins_with(PROPS)


func _property_get_revert(property: StringName) -> Variant:
	return _declared.get(property.trim_prefix(PROPS), {}).get("default") if property.begins_with(PROPS) else null
