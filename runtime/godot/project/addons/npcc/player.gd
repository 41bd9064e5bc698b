@tool
class_name NpccPlayer
extends NpccEntity
## Makes its parent someone whom NPCs see and hunt, with its origin at its feet. With a thing's behaviour, it has facts.

signal message_received(message: String, fields: Dictionary, by: Variant)


func before_ticks(delta: float) -> void:
	var position: Variant = get_parent().global_position
	_ask(&"set_pose", [position, _parent_rotation(), (position - _known_position) / delta if delta else null])
	_known_position = position


func receive(event: Dictionary) -> void:
	if event.event == "npc.message":
		message_received.emit(event.name, event.args, event.by)
	else:
		super(event)


func _is_player() -> bool:
	return true
