extends Node3D

const HENS := 1000
const SAVE := "user://keep.npcs"


func _ready() -> void:
	$Door/Door.switched.connect(func(open: bool) -> void: $Door/Leaf.visible = not open)
	for hen in HENS:
		$Hens/Crowd.spawn(Vector3(12.5 + hen % 20 * 0.4, 0.0, -10.0 + hen * 0.02))


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.keycode == KEY_S:
		$World.save(SAVE)
	elif event.is_pressed() and event.keycode == KEY_L:
		$World.restore(SAVE)
