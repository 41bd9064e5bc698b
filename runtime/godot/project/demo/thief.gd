extends CharacterBody3D

const SPEED := 4.0

@onready var _start := position


func _physics_process(_delta: float) -> void:
	var keys := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	velocity = Vector3(keys.x * SPEED, -1.0, keys.y * SPEED)
	move_and_slide()
	if position.y < -2.0:
		get_caught()


func get_caught() -> void:
	position = _start
