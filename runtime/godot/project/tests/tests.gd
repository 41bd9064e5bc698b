extends "support.gd"
## Run by tests/platforms/godot, which builds the behaviours and sets NPCC.


func test_a_guard_sees_challenges_chases_and_strikes() -> void:
	start_demo()
	var guard: CharacterBody3D = stage.get_node("Bram")
	var thief: NpccPlayer = stage.get_node("Thief/Player")
	var seen := listen(guard.npc.saw)
	var actions := listen(guard.npc.action_started)
	var struck := listen(guard.npc.attacked)
	await frames(60)
	expect(seen.is_empty() and guard.position.x < 7.5, "a patrol, with the thief behind a wall", guard.position)
	expect((-guard.basis.z).x < -0.9, "it to face where it goes", guard.basis)

	thief.get_parent().position = Vector3(0, 0, 4.5)
	await eventually("a challenge", func() -> bool: return not actions.is_empty())
	var ends := listen(actions[0].ended)
	await frames(30)
	expect(seen == [thief] and ends.is_empty() and guard.velocity.length() < 0.1, "it to stand while it shouts")
	await frames(40)
	expect(ends == [true] and guard.get_node("Lamp").light_color.g < 0.5, "an answer, and the alert animation")
	await eventually("a strike", func() -> bool: return struck == [thief])


func test_a_guard_opens_and_shuts_a_door() -> void:
	start_demo()
	var door: NpccDoor = stage.get_node("Door/Door")
	var switches := listen(door.switched)
	var events := listen(world.event_happened)
	await eventually("Ada in the far room", func() -> bool: return stage.get_node("Ada").position.z < -3.0)
	expect(switches == [true, false] and door.get_parent().collision_layer == 1, "a door shut again", switches)
	expect(events[0].get("door") == door and events[0].by == stage.get_node("Ada/Npc"), "nodes in the event", events[0])
	door.open = true
	expect(door.open and door.get_parent().collision_layer == 0, "the game to open it")


func test_a_guard_survives_a_reload() -> void:
	start_demo()
	var guard: NpccNpc = stage.get_node("Bram/Npc")
	var reloads := listen(world.reloaded)
	var actions := listen(guard.action_started)
	guard.set_fact("leg", 1)
	stage.get_node("Thief").position = Vector3(0, 0, 4.5)
	await eventually("a challenge", func() -> bool: return not actions.is_empty())

	var source := FileAccess.get_file_as_string("res://demo/behaviors/guard.ts")
	_rebuild_guard(source.replace('rule("chase")', 'rule("hunt")'))
	await eventually("the new rule", func() -> bool: return "hunt" in guard.task_path(), 60)
	expect_error("*/World: *chase*")
	expect(reloads.size() == 1 and guard.get_fact("leg") == 1 and guard.get_prop("round").size() == 2, "its state kept")
	expect(actions.size() == 2 and actions[0].is_cancelled, "the open action to start again")

	FileAccess.open(guard.behavior, FileAccess.WRITE).store_string("{")
	await frames(70)
	expect_error("*/World: res://demo/built/guard.npc.json: *")
	expect("hunt" in guard.task_path(), "the old behaviour to run on")
	_rebuild_guard(source)


func _rebuild_guard(source: String) -> void:
	FileAccess.open("res://demo/behaviors/guard.ts", FileAccess.WRITE).store_string(source)
	npcc(["build", "demo/behaviors", "-o", "demo/built"])


func test_a_recording_replays_to_the_same_hash() -> void:
	start_demo()
	world.use_physics_rays = true
	stage.get_node("Thief").position = Vector3(0, 0, 4.5)
	expect(world.record("res://game.npcrec"), "a recording")
	await frames(300)
	# A recording ends with its last tick, and so lacks the moves of bodies after that.
	world.runtime.tick(null)
	expect(world.stop_recording(), "it to be written")
	var replayed: Dictionary = JSON.parse_string(npcc(["run", "game.npcrec", "--format", "json"]))
	print("  Godot: %s, npcc run: %s" % [world.state_hash(), replayed.hash])
	expect(replayed.hash == world.state_hash() and replayed.differs == null, "the same hash", replayed)
	expect("Ada" in npcc(["why", "game.npcrec", "--npc", "Ada", "--tick", "9"]), "nodes' names in the recording")


func test_things_messages_and_saves() -> void:
	start(Node3D.new())
	var tree: NpccThing = entity(Node3D.new(), Vector3(4, 0, 0), NpccThing.new(), "woods/tree")
	var cutter: NpccNpc = entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "woods/woodcutter")
	var fellings := listen(tree.gone)
	await frames(30)
	expect(world.save("user://early.npcs"), "a save")
	var saved_at: Vector3 = cutter.get_parent().position
	await frames(100)
	var later := world.state_hash()
	tree.send_message("chop", {amount = 9, tool = "saw"}, cutter)
	await frames(3)
	expect(fellings.size() == 1 and not tree.is_present(), "the tree to fall")
	world.save("user://late.npcs")

	expect(world.restore("user://early.npcs") and tree.get_fact("left") == 3, "the tree to stand again")
	expect(cutter.get_parent().position == saved_at, "the cutter to be put back")
	await frames(100)
	expect(world.state_hash() == later, "the same future")
	expect(world.restore("user://late.npcs") and fellings.size() == 2, "the tree to be gone again")


func test_areas_links_and_sleep() -> void:
	start(Node3D.new())
	box(StaticBody3D.new(), Vector3(0, -0.5, 0), Vector3(30, 1, 30))
	box(StaticBody3D.new(), Vector3(10, 1.5, 0), Vector3(4, 3, 4))
	box(Area3D.new(), Vector3(3, 0, 0), Vector3(2, 2, 8)).set_meta("npcc_kind", "water")
	var ends := {start_position = Vector3(7, 0, 0), end_position = Vector3(9, 3, 0)}
	add(stage, NavigationLink3D.new(), ends).set_meta("npcc_kind", "ladder")
	var npc: NpccNpc = entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "walker", {"props/goal": Vector3(11, 3, 0)})
	var body := npc.get_parent()
	await eventually("a way round the water", func() -> bool: return absf(body.position.z) > 4.0)
	body.process_mode = Node.PROCESS_MODE_DISABLED
	var stopped: Vector3 = body.position
	await frames(30)
	body.process_mode = Node.PROCESS_MODE_INHERIT
	await frames(1)
	expect(body.position.distance_to(stopped) < 0.1, "it to have slept", body.position)
	await arrives(npc)


func test_a_body_in_2d_goes_round_tiles() -> void:
	start(Node2D.new(), {pixels_per_metre = 16.0})
	var layer: TileMapLayer = add(stage, TileMapLayer.new(), {tile_set = _solid_tiles(), position = Vector2(32, 0)})
	for row in range(-3, 3):
		layer.set_cell(Vector2i(2, row), 0, Vector2i.ZERO)
	var body := CharacterBody2D.new()
	var shape := CircleShape2D.new()
	shape.radius = 5.0
	add(body, CollisionShape2D.new(), {shape = shape})
	var npc: NpccNpc = entity(body, Vector2.ZERO, NpccNpc.new(), "walker", {"props/goal": Vector2(160, 0)})
	var player: NpccPlayer = entity(Node2D.new(), Vector2(100, 0), NpccPlayer.new())
	var seen := listen(npc.saw)
	await frames(30)
	expect(seen.is_empty() and body.transform.x.dot(body.velocity.normalized()) > 0.95, "it to face ahead, and see nobody")
	await eventually("a way round", func() -> bool: return absf(body.position.y) > 48.0)
	await arrives(npc, 8.0)
	expect(seen == [player], "the player to be seen", seen)


func _solid_tiles() -> TileSet:
	var tiles := TileSet.new()
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_L8))
	tiles.add_source(atlas)
	atlas.create_tile(Vector2i.ZERO)
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	return tiles


func test_a_moving_body_hides_a_player_from_physics_rays() -> void:
	start(Node3D.new(), {use_physics_rays = true})
	var cart := box(CharacterBody3D.new(), Vector3(3, 0, 0), Vector3(1, 6, 4))
	var npc: NpccNpc = entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "walker", {"props/goal": Vector3.ZERO})
	var player: NpccPlayer = add(box(CharacterBody3D.new(), Vector3(6, 0, 0), Vector3(1, 4, 1)), NpccPlayer.new())
	var seen := listen(npc.saw)
	await frames(20)
	expect(seen.is_empty(), "the cart to hide the player")
	cart.position.z = 9.0
	await eventually("a sighting", func() -> bool: return seen == [player], 20)


func test_a_crowd_fills_a_multimesh() -> void:
	start(Node3D.new())
	var drawn := MultiMeshInstance3D.new()
	drawn.multimesh = MultiMesh.new()
	var crowd: NpccCrowd = entity(drawn, Vector3.ZERO, NpccCrowd.new(), "walker")
	for row in 5000:
		crowd.spawn(Vector3(0, 0, row), {goal = Vector3(50, 0, row)})
	crowd.remove(crowd.handles[0])
	crowd.damage(crowd.handles[1], 4.0)
	var stranger: NpccNpc = entity(Node3D.new(), Vector3(-9, 0, 0), NpccNpc.new(), "walker")
	stranger.send_message("meet", {whom = crowd.handles[1]})
	await frames(20)
	expect(stranger.get_fact("friend") == crowd.handles[0], "a handle to go in a message")
	var first := drawn.multimesh.buffer.slice(0, 12)
	expect(drawn.multimesh.instance_count == 4999 and crowd.get_fact(crowd.handles[0], "hp") == 6, "all but one")
	expect(first[3] > 0.2 and first[11] == 1.0 and first[2] < -0.9, "the first to face and go along +X", first)


func test_props_are_properties() -> void:
	start(Node3D.new())
	var npc: NpccNpc = entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "walker", {"props/faction": "wild"})
	var hints := {}
	for property in npc.get_property_list():
		if property.name.begins_with("props/"):
			hints[property.name.get_file()] = property.hint_string
	expect(hints == {goal = "", pace = "", mood = "calm,cross", faction = "town,wild"}, "every prop", hints)
	expect(npc.get("props/goal") == Vector3(1, 0, 2) and npc.get_prop("faction") == "wild", "defaults and overrides")
	npc.set_fact("friend", npc)
	expect(npc.get_fact("friend") == npc, "a node to be a fact")


func test_mistakes_name_their_nodes() -> void:
	start(Node3D.new())
	entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "nobody", {name = "Lost"})
	expect_error('*/Lost: there is no behaviour "res://tests/built/nobody.npc.json"*')
	add(world, NpccNpc.new(), {name = "Stray"})
	expect_error("*/Stray: its parent must be a Node3D or a Node2D")
	var npc: NpccNpc = entity(Node3D.new(), Vector3.ZERO, NpccNpc.new(), "worker", {"name": "Wat", "props/tre": 1})
	expect_error("*/Wat: unknown prop tre (declared: tree)")
	npc.set_prop("tree", Vector2.ONE)
	expect_error("*/Wat: expected a Vector3, got *")
	npc.set_fact("logs", NAN)
	expect_error("*/Wat: logs must be a finite number*")
	await frames(3)
	expect_error('*/Wat: nothing handles the host action "chop"*')
	expect(not world.restore("res://project.godot") and not world.restore("user://none.npcs"), "bad saves to be refused")
	expect_error("*: res://project.godot: *")
	expect_error("*: cannot read user://none.npcs: *")
