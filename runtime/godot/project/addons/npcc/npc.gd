@tool
class_name NpccNpc
extends NpccEntity
## Makes its parent an NPC, whose origin is at its feet. It moves and turns the parent, and drives a [CharacterBody3D]
## or a [CharacterBody2D] through Godot's physics. It sleeps while it cannot process.

signal attacked(target: Variant)
signal saw(target: Variant, position: Variant)
signal lost(target: Variant, position: Variant)
signal forgot(position: Variant)
signal heard(position: Variant, kind: String)
signal made_noise(position: Variant, loudness: float, kind: String)
## From [code]act.emit[/code].
signal emitted(event: String, arg: float, target: Variant)
## A host action has started, and waits for [method NpccAction.finish].
signal action_started(action: NpccAction)
signal animation_picked(animation: String)

## Plays each animation that the behaviour picks.
@export var animation_player: AnimationPlayer
## Turns the parent to face as the NPC does: along its -Z, or in 2D its +X.
@export var turns := true
## Moves a parent that is a character body with [code]move_and_slide[/code].
@export var use_physics := true

## The animation that the behaviour last picked, or "".
var animation := ""

var _handlers := {}


func _notification(what: int) -> void:
	if handle and what in [NOTIFICATION_DISABLED, NOTIFICATION_ENABLED]:
		_ask(&"set_asleep", [what == NOTIFICATION_DISABLED])


## Has [param handler] carry out each host action of a name. It is given the [NpccAction], and may [code]await[/code].
## The action ends when it returns: with failure if it returns false.
func handle_action(action: String, handler: Callable) -> void:
	_handlers[action] = handler


## Its current rule, and then the labels of its task down to the running leaf.
func task_path() -> PackedStringArray:
	var path: Variant = _ask(&"task_path")
	return path if path else PackedStringArray()


## Sets [code]event.talked[/code] on the next tick.
func talk(by: Variant = null) -> void:
	_ask(&"talk", [by])


## Shoves it along the ground, by a velocity that dies away.
func push(velocity: Variant) -> void:
	_ask(&"push", [velocity])


## Fires a state machine's trigger.
func trigger(trigger_name: String) -> void:
	_ask(&"trigger", [trigger_name])


## For [NpccWorld].
func start(action: NpccAction) -> void:
	if action.name not in _handlers and not action_started.has_connections():
		push_error("%s: nothing handles the host action \"%s\"; see handle_action" % [get_path(), action.name])
		# The behaviour may try again on every tick, and one error is enough.
		handle_action(action.name, func(_action: NpccAction) -> bool: return false)
	action_started.emit(action)
	if action.name in _handlers:
		var result: Variant = await _handlers[action.name].call(action)
		action.finish(result is not bool or result)


func receive(event: Dictionary) -> void:
	match event.event:
		"npc.attack": attacked.emit(event.target)
		"npc.saw": saw.emit(event.target, event.position)
		"npc.lost": lost.emit(event.target, event.position)
		"npc.forgot": forgot.emit(event.position)
		"npc.heard": heard.emit(event.position, event.kind)
		"npc.noise": made_noise.emit(event.position, event.loudness, event.kind)
		"npc.custom": emitted.emit(event.name, event.arg, event.target)
		_: super(event)


func after_ticks(delta: float) -> void:
	if not can_process():
		return
	var pose: Array = world.runtime.pose(handle)
	if _is_driven() and delta > 0.0:
		_drive(pose[2], delta)
	else:
		_place_parent(pose)
	if turns and get_parent() is Node2D:
		get_parent().global_rotation = pose[1]
	elif turns:
		get_parent().global_rotation.y = pose[1]
	if pose[3] != animation:
		_play(pose[3])


func _bind(entity: int) -> void:
	super(entity)
	_ask(&"set_host_moved", [_is_driven()])
	_ask(&"set_asleep", [not can_process() and not get_tree().paused])


func _is_driven() -> bool:
	return use_physics and (get_parent() is CharacterBody3D or get_parent() is CharacterBody2D)


func _drive(wanted: Variant, delta: float) -> void:
	var body := get_parent()
	if body is CharacterBody3D and body.motion_mode == CharacterBody3D.MOTION_MODE_GROUNDED:
		wanted.y = 0.0 if body.is_on_floor() else body.velocity.y + body.get_gravity().y * delta
	body.velocity = wanted
	body.move_and_slide()
	_known_position = body.global_position
	_ask(&"set_pose", [_known_position, null, null])


func _play(picked: String) -> void:
	animation = picked
	if animation_player and picked:
		if animation_player.has_animation(picked):
			animation_player.play(picked)
		else:
			push_error("%s: %s has no animation \"%s\"" % [get_path(), animation_player.name, picked])
	animation_picked.emit(picked)
