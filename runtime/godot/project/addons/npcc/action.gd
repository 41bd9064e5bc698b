class_name NpccAction
extends RefCounted
## One start of a host action: something that a behaviour has asked the game to do.

## It was finished, or with [member is_cancelled] the NPC no longer waits for it.
signal ended(ok: bool)

var name: String
## By name. They are empty for an action that was open in a restored save.
var args: Dictionary
var is_cancelled := false

var _has_ended := false


func _init(action_name: String, arguments: Dictionary) -> void:
	name = action_name
	args = arguments


## Lets the NPC go on. A late answer does nothing.
func finish(ok := true) -> void:
	if not _has_ended:
		_has_ended = true
		ended.emit(ok)


## For [NpccWorld].
func cancel() -> void:
	is_cancelled = true
	finish(false)
