class_name NpccDoor
extends Node
## Makes a door of its parent, a body with a collision shape. The body collides only while the door is shut.

## It was opened or shut, by the game or by an NPC.
signal switched(open: bool)

const GROUP := &"npcc_door"

## What a behaviour must list in its [code]crossings[/code] to go through it while it is shut.
@export var kind := "door"
## It stays open if someone is in it.
@export var open := false:
	get:
		return _is_open
	set(wanted):
		if _world:
			_world.runtime.set_door(handle, wanted)
			_world.check(self)
			follow()
		else:
			_is_open = wanted

## The runtime's name for it, or 0 until the level is built.
var handle := 0

var _is_open := false
var _world: NpccWorld
## The parent's own, while it is taken away.
var _collision_layer := 0


func _init() -> void:
	add_to_group(GROUP)


## For [NpccWorld].
func attach(world: NpccWorld, entity: int) -> void:
	_world = world
	handle = entity
	world.runtime.bind_node(handle, self, get_parent().name)


## For [NpccWorld].
func follow() -> void:
	if _world and _world.runtime.is_door_open(handle) != _is_open:
		_is_open = not _is_open
		set_solid(not _is_open)
		switched.emit(_is_open)


## For [NpccLevel].
func set_solid(is_solid: bool) -> void:
	var body := get_parent()
	if body is CollisionObject3D or body is CollisionObject2D:
		_collision_layer |= body.collision_layer
		body.collision_layer = _collision_layer if is_solid else 0
