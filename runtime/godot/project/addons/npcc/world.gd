class_name NpccWorld
extends Node
## Runs the NPCs of a scene, sixty ticks a second, and builds their level from its static colliders.
##
## Add one under the root of the scene. The game is taken to be 2D if [member level_root] is a [CanvasItem].

## Every event of every entity, as in a trace: [code]event[/code] is its name, and [code]by[/code] its node.
signal event_happened(event: Dictionary)
## Behaviours were rebuilt, and their NPCs now run the new ones.
signal reloaded

const GROUP := &"npcc_world"
const SECONDS_BETWEEN_LOOKS := 0.5

## Decides every [code]random()[/code].
@export var random_seed := 0
## Reloads a behaviour whenever [code]npcc build[/code] rewrites it. Only debug builds look.
@export var auto_reload := true
## For a game in 2D.
@export_range(1, 1024, 1, "or_greater") var pixels_per_metre := 32.0

@export_group("Level")
## The node under which the level's colliders are. Without it, this node's parent.
@export var level_root: Node
## The physics layers that are walls and floors.
@export_flags_3d_physics var collision_mask := 1
## Tests lines of sight with Godot's physics, so that moving bodies on those layers hide things too.
@export var use_physics_rays := false
## The tallest step that is walked up or down.
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var step_height := 0.45
## The tallest ledge that a route drops from.
@export_range(0, 5, 0.01, "or_greater", "suffix:m") var drop_height := 1.2
## The steepest floor.
@export_range(0, 89, 1, "degrees") var max_slope := 47.0

## For the add-on's own nodes.
var runtime: NpccRuntime:
	get:
		if not runtime:
			runtime = NpccRuntime.create(random_seed, pixels_per_metre if is_2d() else 0.0)
		return runtime

## The entities and crowds, as keys, in the order that they came.
var _members := {}
var _doors: Array[NpccDoor] = []
## By the path of a behaviour: its type, the text that it runs, and the text that its file last had.
var _types := {}
var _running := {}
var _seen := {}
## By token.
var _actions := {}
var _has_level := false
var _seconds_since_look := 0.0


## The world that a node belongs to: the one that shares the nearest ancestor with it.
static func of(node: Node) -> NpccWorld:
	var worlds := node.get_tree().get_nodes_in_group(GROUP)
	var ancestor := node
	while ancestor:
		for world in worlds:
			if ancestor.is_ancestor_of(world):
				return world
		ancestor = ancestor.get_parent()
	push_error("%s: the scene has no NpccWorld" % node.get_path())
	return null


func _init() -> void:
	add_to_group(GROUP)


func _physics_process(delta: float) -> void:
	if not _has_level:
		rebuild_level()
		return
	_seconds_since_look += delta
	if auto_reload and OS.is_debug_build() and _seconds_since_look >= SECONDS_BETWEEN_LOOKS:
		reload()
	for member in _members:
		if member.is_present():
			member.before_ticks(delta)
	for _tick in runtime.advance(delta):
		runtime.tick(_is_clear if use_physics_rays else null)
		for reason in runtime.ignored():
			push_warning("%s: a message was ignored: %s" % [get_path(), reason])
		for event in runtime.events():
			_deliver(event)
	_move_nodes(delta)


func is_2d() -> bool:
	return root() is CanvasItem


## [member level_root], or its default.
func root() -> Node:
	return level_root if level_root else get_parent()


## Builds the level again at the end of this frame, after colliders, links or doors have been added, moved or removed.
func rebuild_level() -> void:
	# Grid maps and CSG shapes update their colliders in deferred calls of their own, which must come first.
	_build_level.call_deferred()


## Reloads the behaviours whose files have changed, together, since they may share a trait. If that is refused, the old
## ones run on until a file changes again.
func reload() -> void:
	_seconds_since_look = 0.0
	var before := _seen.duplicate()
	for path: String in _types:
		var text := FileAccess.get_file_as_string(path)
		if text:
			_seen[path] = text
	var edited := _types.keys().filter(func(path: String) -> bool: return _seen[path] != _running[path])
	if _seen == before or edited.is_empty():
		return
	var edits := {}
	for path: String in edited:
		edits[_types[path]] = _seen[path]
	var losses: Variant = runtime.reload(edits)
	if check(self, ", ".join(edited)):
		_running = _seen.duplicate()
		_warn(losses)
		reloaded.emit()


## Saves every entity to a file, whole or not at all.
func save(path: String) -> bool:
	var handles := {}
	for member: Node in _members:
		handles[String(get_path_to(member))] = member.handles
	runtime.save(ProjectSettings.globalize_path(path), var_to_bytes([_types.keys(), handles]))
	return check(self)


## Puts every entity as it was when saved. Nodes are matched by their paths, so add those that were spawned in play
## first. A node that the file lacks starts afresh, and an entity that has no node is dropped.
func restore(path: String) -> bool:
	if not _has_level:
		_build_level()
	var bytes := FileAccess.get_file_as_bytes(path)
	if FileAccess.get_open_error() != OK and bytes.is_empty():
		push_error("%s: cannot read %s: %s" % [get_path(), path, error_string(FileAccess.get_open_error())])
		return false
	var own: Variant = runtime.saved_with(bytes)
	if not check(self, path):
		return false
	var saved: Variant = bytes_to_var(own) if own else null
	if saved is not Array:
		push_error("%s: %s was not saved by an NpccWorld" % [get_path(), path])
		return false
	for behavior: String in saved[0]:
		type_of(behavior, self)
	var losses: Variant = runtime.restore(bytes)
	if not check(self, path):
		return false
	_warn(losses)
	_attach_doors()
	_match_nodes(saved[1])
	for token: int in _actions.keys():
		_cancel_action(token)
	for action: Dictionary in runtime.open_actions():
		_start_action(action)
	_move_nodes(0.0)
	return true


## Records the game from now on, for [code]npcc debug[/code] and [code]npcc why[/code].
func record(path: String) -> bool:
	runtime.record(ProjectSettings.globalize_path(path))
	return check(self)


func stop_recording() -> bool:
	runtime.stop_recording()
	return check(self)


## Sounds a noise that carries [param loudness] metres.
func make_noise(position: Variant, loudness: float, kind := "noise") -> void:
	runtime.make_noise(position, loudness, kind)
	check(self)


## Sets the relation between two factions, from -1 to 1.
func set_relation(faction: String, other: String, relation: float) -> void:
	runtime.set_relation(faction, other, relation)


func set_hour(hour: float) -> void:
	runtime.set_hour(hour)


## A hash of all that can affect a later tick, for finding desyncs.
func state_hash() -> String:
	return runtime.state_hash()


## For the add-on's own nodes: reports the last refusal, if there was one, as an error of [param node].
func check(node: Node, subject := "") -> bool:
	var message := runtime.take_error()
	if message:
		push_error("%s: %s%s" % [node.get_path(), subject + ": " if subject else "", message])
	return message.is_empty()


## For the add-on's own nodes: the type of the behaviour in a file, or -1.
func type_of(path: String, node: Node) -> int:
	if path not in _types:
		if not FileAccess.file_exists(path):
			push_error("%s: there is no behaviour \"%s\"; choose a file that npcc build wrote" % [node.get_path(), path])
			return -1
		var text := FileAccess.get_file_as_string(path)
		var type: Variant = runtime.add_type(text)
		if not check(node, path):
			return -1
		_types[path] = type
		_running[path] = text
		_seen[path] = text
		if runtime.why_interpreted(type):
			push_warning("%s is %s" % [path, runtime.why_interpreted(type)])
	return _types[path]


## For the add-on's own nodes. A member has [code]handles[/code], [code]is_present[/code], [code]adopt[/code],
## [code]before_ticks[/code] and [code]after_ticks[/code].
func join(member: Node) -> void:
	_members[member] = true


## For the add-on's own nodes.
func leave(member: Node) -> void:
	_members.erase(member)
	for handle: int in member.handles:
		runtime.remove(handle)


func _build_level() -> void:
	_has_level = true
	var doors := NpccLevel.doors_of(self)
	runtime.set_level(NpccLevel.gather(self, doors))
	if check(self):
		_doors = doors
		_attach_doors()


func _move_nodes(delta: float) -> void:
	# A signal's handler may add or remove members.
	for member in _members.keys():
		if member in _members and member.is_present():
			member.after_ticks(delta)
	for door in _doors:
		if is_instance_valid(door):
			door.follow()


func _attach_doors() -> void:
	var handles := runtime.doors()
	for index in handles.size():
		if is_instance_valid(_doors[index]):
			_doors[index].attach(self, handles[index])


func _match_nodes(saved: Dictionary) -> void:
	var unclaimed := {}
	for handle in runtime.handles():
		unclaimed[handle] = true
	for member: Node in _members.keys():
		var path := String(get_path_to(member))
		member.adopt(runtime.present(saved[path]) if path in saved else null)
		for handle: int in member.handles:
			unclaimed.erase(handle)
	for handle: int in unclaimed:
		runtime.remove(handle)


func _deliver(event: Dictionary) -> void:
	var recipient: Variant = event.target if event.event == "npc.message" else event.by
	if event.event == "npc.action.start":
		_start_action(event)
	elif event.event == "npc.action.cancel":
		_cancel_action(event.token)
	elif is_instance_valid(recipient):
		recipient.receive(event)
	event_happened.emit(event)


func _start_action(event: Dictionary) -> void:
	var action := NpccAction.new(event.name, event.get("args", {}))
	_actions[event.token] = action
	action.ended.connect(_end_action.bind(event.token))
	event.action = action
	if is_instance_valid(event.by):
		event.by.start(action)


func _end_action(ok: bool, token: int) -> void:
	if _actions.erase(token):
		runtime.finish_action(token, ok)


func _cancel_action(token: int) -> void:
	var action: NpccAction = _actions.get(token)
	if _actions.erase(token):
		action.cancel()


func _is_clear(from: Variant, to: Variant, npc: Variant, target: Variant) -> bool:
	var own: Array[RID] = []
	for entity: Variant in [npc, target]:
		if entity is NpccEntity and entity.get_parent().has_method("get_rid"):
			own.append(entity.get_parent().get_rid())
	if is_2d():
		var space := get_viewport().find_world_2d().direct_space_state
		return space.intersect_ray(PhysicsRayQueryParameters2D.create(from, to, collision_mask, own)).is_empty()
	var space := get_viewport().find_world_3d().direct_space_state
	return space.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, collision_mask, own)).is_empty()


func _warn(losses: PackedStringArray) -> void:
	for loss in losses:
		push_warning("%s: %s" % [get_path(), loss])
