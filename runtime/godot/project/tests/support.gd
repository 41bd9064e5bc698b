extends Node
## What the tests share: expectations, waiting, and building scenes.

var failures := 0
## The scene of the running test.
var stage: Node
var world: NpccWorld

var _errors := ErrorLog.new()


class ErrorLog extends Logger:
	var messages: Array[String] = []

	func _log_error(
		_function: String, _file: String, _line: int, code: String, rationale: String,
		_notify: bool, _type: int, _backtraces: Array[ScriptBacktrace],
	) -> void:
		messages.append(code + rationale)


## Runs each method whose name starts with [code]test_[/code]. An error or a warning that it did not expect fails it.
func _ready() -> void:
	OS.add_logger(_errors)
	var only := OS.get_cmdline_user_args()
	for method in get_method_list():
		if method.name.begins_with("test_") and (only.is_empty() or method.name in only):
			print(method.name)
			await call(method.name)
			stage.free()
			expect(_errors.messages.is_empty(), "no other errors", _errors.messages)
			_errors.messages.clear()
	OS.remove_logger(_errors)
	print("%d failures" % failures)
	get_tree().quit(signi(failures))


func expect(holds: bool, what: String, found: Variant = "") -> void:
	if not holds:
		failures += 1
		print("  FAILED: expected %s %s" % [what, found])


func expect_error(pattern: String) -> void:
	var message: Variant = _errors.messages.pop_front()
	expect(message != null and message.match(pattern), "the error " + pattern, message)


func frames(count: int) -> void:
	for frame in count:
		await get_tree().physics_frame


func eventually(what: String, holds: Callable, most_frames := 900) -> void:
	while not holds.call() and most_frames > 0:
		most_frames -= 1
		await get_tree().physics_frame
	expect(holds.call(), what)


## The first argument of each emission from now on.
func listen(source: Signal) -> Array:
	var heard := []
	source.connect(func(first: Variant = null, _second: Variant = null, _third: Variant = null) -> void: heard.append(first))
	return heard


## Runs the compiler in the project's folder, and returns what it printed.
func npcc(arguments: PackedStringArray) -> String:
	var output := []
	expect(OS.execute(OS.get_environment("NPCC"), arguments, output) == 0, "npcc to succeed", arguments)
	return output[0]


func add(parent: Node, node: Node, properties := {}) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func start(root: Node, settings := {}) -> void:
	stage = add(self, root, {name = "Stage"})
	world = add(stage, NpccWorld.new(), settings)


func start_demo() -> void:
	stage = add(self, load("res://demo/keep.tscn").instantiate())
	world = stage.get_node("World")


## Adds a spatial node with one of the add-on's nodes in it, and returns the latter.
func entity(body: Node, position: Variant, node: Node, behavior := "", properties := {}) -> Node:
	add(stage, body, {position = position})
	node.behavior = "res://tests/built/%s.npc.json" % behavior if behavior else ""
	return add(body, node, properties)


func box(body: CollisionObject3D, position: Vector3, size: Vector3) -> CollisionObject3D:
	var shape := BoxShape3D.new()
	shape.size = size
	add(body, CollisionShape3D.new(), {shape = shape})
	return add(stage, body, {position = position})


func arrives(npc: NpccNpc, within := 0.5) -> void:
	var goal: Variant = npc.get_prop("goal")
	await eventually("arrival", func() -> bool: return npc.get_parent().global_position.distance_to(goal) < within)
