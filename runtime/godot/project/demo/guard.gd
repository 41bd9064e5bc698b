extends CharacterBody3D

@onready var npc: NpccNpc = $Npc


func _ready() -> void:
	npc.handle_action("challenge", _challenge)
	npc.attacked.connect(func(target: NpccPlayer) -> void: target.get_parent().get_caught())


## The guard waits for this to return before it gives chase.
func _challenge(_action: NpccAction) -> void:
	$Speech.text = "Halt!"
	await get_tree().create_timer(0.8).timeout
	$Speech.text = ""
