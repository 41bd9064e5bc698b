class_name NpccLevel
## Gathers a level from a scene, for [NpccWorld]. Godot's own parser for navigation finds the shapes, so all that it
## knows of counts: static bodies, grid maps, CSG with collision, and tile map layers.

## In 2D, in metres: the height of a wall, and the ground beyond the outermost.
const WALL_HEIGHT := 100.0
const MARGIN := 50.0
## The metadata that gives a link or an area its kind.
const KIND := &"npcc_kind"


static func doors_of(world: NpccWorld) -> Array[NpccDoor]:
	var doors: Array[NpccDoor] = []
	for door in world.get_tree().get_nodes_in_group(NpccDoor.GROUP):
		if NpccWorld.of(door) == world:
			doors.append(door)
	return doors


static func gather(world: NpccWorld, doors: Array[NpccDoor]) -> Dictionary:
	var parts := {
		faces = PackedVector3Array(), boxes = [], links = [], areas = [], doors = [],
		step_height = world.step_height, drop_height = world.drop_height, max_slope = world.max_slope,
	}
	# A door's collider must not be taken for a wall.
	for door in doors:
		door.set_solid(false)
	if world.is_2d():
		_add_outlines(world, parts)
	else:
		_add_faces(world, parts)
	for door in doors:
		door.set_solid(not door.open)
		var name := String(world.root().get_path_to(door.get_parent()))
		parts.doors.append({name = name, kind = door.kind, open = door.open, bounds = _bounds(door.get_parent(), world)})
	var suffix := "2D" if world.is_2d() else "3D"
	for area in world.root().find_children("*", "Area" + suffix, true, false):
		if area.has_meta(KIND):
			parts.areas.append({kind = str(area.get_meta(KIND)), bounds = _bounds(area, world)})
	for link in world.root().find_children("*", "NavigationLink" + suffix, true, false):
		if link.enabled:
			parts.links.append({
				from = link.get_global_start_position(), to = link.get_global_end_position(),
				both_ways = link.bidirectional, kind = str(link.get_meta(KIND, "")),
			})
	return parts


static func _add_faces(world: NpccWorld, parts: Dictionary) -> void:
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.geometry_collision_mask = world.collision_mask
	var found := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(settings, found, world.root())
	var placed: Transform3D = world.root().global_transform if world.root() is Node3D else Transform3D()
	var numbers := found.get_vertices()
	var faces := PackedVector3Array()
	for index in found.get_indices():
		faces.append(placed * Vector3(numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]))
	parts.faces = faces
	parts.ground = faces.is_empty() or _has_endless_floor(world)
	if parts.ground and faces:
		var bounds := AABB(faces[0], Vector3.ZERO)
		for corner in faces:
			bounds = bounds.expand(corner)
		parts.bounds = Rect2(bounds.position.x, bounds.position.z, bounds.size.x, bounds.size.z).grow(MARGIN)


## Godot's parser passes over a [WorldBoundaryShape3D].
static func _has_endless_floor(world: NpccWorld) -> bool:
	for node: CollisionShape3D in world.root().find_children("*", "CollisionShape3D", true, false):
		if node.shape is WorldBoundaryShape3D and not node.disabled:
			if (node.global_transform * node.shape.plane).is_equal_approx(Plane.PLANE_XZ):
				return true
			push_warning("%s: NPCs know of a world boundary only if it is level and at y = 0" % node.get_path())
	return false


static func _add_outlines(world: NpccWorld, parts: Dictionary) -> void:
	var settings := NavigationPolygon.new()
	settings.parsed_geometry_type = NavigationPolygon.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.parsed_collision_mask = world.collision_mask
	var found := NavigationMeshSourceGeometryData2D.new()
	NavigationServer2D.parse_source_geometry_data(settings, found, world.root())
	var to_metres: Transform2D = world.root().get_global_transform().scaled(Vector2.ONE / world.pixels_per_metre)
	var faces := PackedVector3Array()
	var extent := Rect2()
	for pixels: PackedVector2Array in found.get_obstruction_outlines():
		var outline := to_metres * pixels
		var bounds := Rect2(outline[0], Vector2.ZERO)
		var is_upright := outline.size() == 4
		for index in outline.size():
			var edge := outline[index] - outline[index - 1]
			is_upright = is_upright and is_zero_approx(edge.x * edge.y)
			bounds = bounds.expand(outline[index])
		extent = extent.merge(bounds)
		if is_upright:
			parts.boxes.append(_raised(bounds))
			continue
		for index in outline.size():
			var from := Vector3(outline[index - 1].x, 0, outline[index - 1].y)
			var to := Vector3(outline[index].x, 0, outline[index].y)
			var up := Vector3.UP * WALL_HEIGHT
			faces.append_array([from, to, to + up, from, to + up, from + up])
	parts.faces = faces
	parts.ground = true
	parts.bounds = extent.grow(MARGIN)


## The box round the shapes of a body or an area.
static func _bounds(body: Node, world: NpccWorld) -> AABB:
	var all: Array[AABB] = []
	for node in body.get_children():
		if node is CollisionShape3D and node.shape:
			all.append(node.global_transform * node.shape.get_debug_mesh().get_aabb())
		elif node is CollisionShape2D and node.shape:
			all.append(_raised(node.global_transform.scaled(Vector2.ONE / world.pixels_per_metre) * node.shape.get_rect()))
	if all.is_empty():
		push_error("%s: a door or an area needs a CollisionShape2D or CollisionShape3D" % body.get_path())
		return AABB()
	return all.reduce(func(whole: AABB, part: AABB) -> AABB: return whole.merge(part))


static func _raised(rect: Rect2) -> AABB:
	return AABB(Vector3(rect.position.x, 0, rect.position.y), Vector3(rect.size.x, WALL_HEIGHT, rect.size.y))
