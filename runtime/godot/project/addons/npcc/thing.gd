@tool
class_name NpccThing
extends NpccEntity
## Makes its parent a thing that NPCs find, claim and send messages to. It goes where the parent is moved, and a thing
## with an [code]at[/code] moves the parent.


func after_ticks(_delta: float) -> void:
	var pose: Array = world.runtime.pose(handle)
	if not pose[0].is_equal_approx(_known_position):
		_place_parent(pose)
