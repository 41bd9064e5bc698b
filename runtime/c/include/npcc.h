/* The C interface to npcc, for C99 and C++11 onward. It is generated from runtime/c/src.
 *
 * Errors    A function that can fail returns an NpccStatus, and npcc_last_error() gives the message. A call
 *           that fails changes nothing and writes none of its results. Nothing unwinds into C.
 * Pointers  A null pointer is an error unless the function says that it may be null. Any other must be
 *           valid: text is UTF-8 and ends in a NUL, and a pointer with a count has that many items. npcc
 *           keeps none of your pointers after a call, but for the context of npcc_record_to.
 * Objects   Free a world, behavior, level, snapshot, checkpoint or fixed step with its own function, once.
 *           Freeing null does nothing.
 * Handles   An entity, a type, a field or a token is a number that means something only in the world that gave
 *           it, or one restored from that world's snapshot. Another world cannot tell it from one of its own.
 * Structs   A struct whose functions take its size may gain fields in a later release. Pass sizeof, and
 *           start from its init function or, if it has none, from zeroes. No other struct ever changes.
 * Loans     What a function "lends" belongs to the world, and lasts until the next call of the same
 *           function on that world. Names from a behaviour or a level (rules, labels, animations, fields,
 *           actions, messages, claims, enum values, doors and kinds) last as long as the world.
 * Threads   Calls on one world must not overlap; one that does gets NPCC_STATUS_BUSY. They may come from
 *           any thread. Worlds are independent, and whatever is passed as const may be shared by threads.
 *           Nothing guards a checkpoint or a fixed step that is being changed, or an object being freed.
 * Units     Metres, with Y up. Yaw is in radians: 0 faces +Z and pi/2 faces +X. A tick is 1/60 s.
 */

#ifndef NPCC_H
#define NPCC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NPCC_VERSION "0.2.0"

// How a call went. After any but `NPCC_STATUS_OK`, `npcc_last_error` says more. Later releases may
// add statuses.
typedef enum NpccStatus {
    NPCC_STATUS_OK = 0,
    // A null pointer, text that is not UTF-8, an unknown constant, or options that were not initialised.
    NPCC_STATUS_INVALID_ARGUMENT = 1,
    // The world has no entity with this handle: it has been removed, or was never made.
    NPCC_STATUS_STALE_ENTITY = 2,
    // There is no such type, fact, prop, enum value or faction.
    NPCC_STATUS_UNKNOWN = 3,
    // A value or an entity is of the wrong type.
    NPCC_STATUS_WRONG_TYPE = 4,
    // A number is not finite, or is out of range.
    NPCC_STATUS_OUT_OF_RANGE = 5,
    // Two types declare one shared fact differently.
    NPCC_STATUS_CONFLICT = 6,
    // A file could not be read or written.
    NPCC_STATUS_IO = 7,
    // IR is malformed or does not pass the checker.
    NPCC_STATUS_IR = 8,
    // A snapshot or checkpoint is damaged, or does not suit this world.
    NPCC_STATUS_SNAPSHOT = 9,
    // A level or an edit to it is not valid, or there is no level.
    NPCC_STATUS_LEVEL = 10,
    // The world is in another call, on another thread or further up this one's stack.
    NPCC_STATUS_BUSY = 11,
    // A bug in npcc. A world that has given this gives it for every later call, and should be freed.
    NPCC_STATUS_INTERNAL = 12,
    // A recording could not be written, or is not being made.
    NPCC_STATUS_RECORDING = 13,
} NpccStatus;

// Where the code that runs a type came from.
typedef enum NpccOrigin {
    NPCC_ORIGIN_LINKED = 0,
    NPCC_ORIGIN_CACHED = 1,
    NPCC_ORIGIN_COMPILED = 2,
    NPCC_ORIGIN_INTERPRETED = 3,
} NpccOrigin;

// What happened, and which fields of `NpccEvent` tell of it. Pass over kinds that you do not know.
typedef enum NpccEventKind {
    NPCC_EVENT_KIND_OTHER = 0,
    // `act.attack` struck `target`. Damage is the game's to apply.
    NPCC_EVENT_KIND_ATTACK = 1,
    // `act.emitNoise` sounded `noise` at `position`, and `number` is its loudness.
    NPCC_EVENT_KIND_NOISE = 2,
    // `act.custom` sent `name` with `number`, while seeing `target`.
    NPCC_EVENT_KIND_CUSTOM = 3,
    // The host action `name` began, with `token` and `arguments`. Answer with `npcc_finish_action`.
    NPCC_EVENT_KIND_ACTION_START = 4,
    // The host action `name` with `token` ended without its answer. `by` may have been removed.
    NPCC_EVENT_KIND_ACTION_CANCEL = 5,
    // `target` came into view at `position`.
    NPCC_EVENT_KIND_SAW = 6,
    // `target` left view, last seen at `position`.
    NPCC_EVENT_KIND_LOST = 7,
    // The memory of a sighting at `position` ran out.
    NPCC_EVENT_KIND_FORGOT = 8,
    // The loudest thing heard was `noise` at `position`.
    NPCC_EVENT_KIND_HEARD = 9,
    // The answer to `npcc_send_get_shared` for the fact `name` and `faction` is `number`, or NaN if
    // either is unknown.
    NPCC_EVENT_KIND_SHARED_VALUE = 10,
    // The type's `gone` held. `by` can be read until the next tick, which removes it.
    NPCC_EVENT_KIND_GONE = 11,
    // `act.send` or a strike sent the message `name`, with `arguments`, to the player `target`.
    NPCC_EVENT_KIND_MESSAGE = 12,
    // The door `target`, called `name`, opened if `number` is 1 and shut if it is 0. `by` is 0 for the game's own switch.
    NPCC_EVENT_KIND_DOOR = 13,
} NpccEventKind;

// What a noise sounds like. A hearer can scale each kind.
typedef enum NpccNoiseKind {
    NPCC_NOISE_KIND_NOISE = 0,
    NPCC_NOISE_KIND_FOOTSTEP = 1,
    NPCC_NOISE_KIND_GUNSHOT = 2,
    NPCC_NOISE_KIND_ALARM = 3,
    NPCC_NOISE_KIND_DAMAGE = 4,
} NpccNoiseKind;

// The parts of an NPC that decide separately.
typedef enum NpccSlot {
    NPCC_SLOT_MOVE = 0,
    NPCC_SLOT_AIM = 1,
    NPCC_SLOT_UPPER = 2,
    NPCC_SLOT_VOICE = 3,
} NpccSlot;

// Which field of an `NpccValue` holds it.
typedef enum NpccValueKind {
    NPCC_VALUE_KIND_NUMBER = 1,
    NPCC_VALUE_KIND_BOOLEAN = 2,
    NPCC_VALUE_KIND_NAME = 3,
    NPCC_VALUE_KIND_ENTITY = 4,
    NPCC_VALUE_KIND_POINT = 5,
    NPCC_VALUE_KIND_ROUTE = 6,
} NpccValueKind;

// How a number is combined with a shared fact.
typedef enum NpccMerge {
    NPCC_MERGE_SET = 0,
    NPCC_MERGE_ADD = 1,
    NPCC_MERGE_MAX = 2,
    NPCC_MERGE_MIN = 3,
} NpccMerge;

// What a box stops.
typedef enum NpccBlocks {
    NPCC_BLOCKS_ALL = 0,
    // Glass.
    NPCC_BLOCKS_MOVEMENT = 1,
    // Smoke.
    NPCC_BLOCKS_SIGHT = 2,
} NpccBlocks;

// A compiled NPC type. Any number of worlds and threads may share one.
typedef struct NpccBehavior NpccBehavior;

// A world's state in memory, for rolling back. Using one again reuses its memory.
typedef struct NpccCheckpoint NpccCheckpoint;

// Turns frame times into a number of ticks to run, and a factor for drawing between two of them.
typedef struct NpccFixedStep NpccFixedStep;

// Walls, floors, links and lights. It can be built on a loading thread, and given to any number of worlds.
typedef struct NpccLevel NpccLevel;

// The symbol in an object from `npcc build --emit object`, which its `behaviors.h` declares.
typedef struct NpccLinkedKernels NpccLinkedKernels;

// A saved world, which later releases and edited behaviours can still restore.
typedef struct NpccSnapshot NpccSnapshot;

// NPCs, players and a level, advanced a sixtieth of a second at a time.
typedef struct NpccWorld NpccWorld;

// A behaviour that has been added to a world. Types count from 1 in the order they were added.
typedef uint32_t NpccType;

// An NPC, a thing, a player or a door, or 0 for none. It stays valid across snapshots, and is never
// mistaken for a later entity.
typedef uint64_t NpccEntity;

// Up to 256 NPCs of one type, in spawn order. Each array has `lanes` elements. The floats are the
// world's own memory: any thread may read them between calls. `npcc_set`, the setters of a pose and the
// `npcc_send_*` functions leave them in place, and any other call that changes the world ends them.
typedef struct NpccBatch {
    size_t lanes;
    // 0 in a gap left by a removed NPC, where the other arrays hold leftovers.
    const NpccEntity *entities;
    const float *x;
    const float *y;
    const float *z;
    const float *velocity_x;
    const float *velocity_z;
    // The unit vector that it faces along.
    const float *heading_x;
    const float *heading_z;
} NpccBatch;

// A fact or a prop of one type. It stays good across reloads and restores for as long as the type has
// something of that name.
typedef uint64_t NpccField;

// The columns of a point.
typedef struct NpccPointColumns {
    const float *x;
    const float *y;
    const float *z;
} NpccPointColumns;

// Where a behaviour's code may come from. Fill it with `npcc_load_options_init` first.
typedef struct NpccLoadOptions {
    // Set by `npcc_load_options_init`.
    uint32_t size;
    // Runs the interpreter even where there is native code.
    bool interpret;
    // The `native` folder of a build, which is as trusted as an executable. Null means that of the
    // build being loaded, and "" none.
    const char *cache;
    // `&npcc_behaviors`, or null. Its code is preferred to any other.
    const struct NpccLinkedKernels *linked;
} NpccLoadOptions;

// What is known of a behaviour.
typedef struct NpccBehaviorInfo {
    const char *name;
    enum NpccOrigin origin;
    // Why it is interpreted, or "".
    const char *reason;
} NpccBehaviorInfo;

// A point or a direction, in metres with Y up.
typedef struct NpccVec3 {
    float x;
    float y;
    float z;
} NpccVec3;

// Where an entity is and how it moves.
typedef struct NpccPose {
    struct NpccVec3 position;
    // In metres a second.
    struct NpccVec3 velocity;
    // In radians: 0 faces +Z and pi/2 faces +X.
    float yaw;
} NpccPose;

// Names one start of a host action.
typedef uint64_t NpccToken;

// What a fact, a prop or a host action's argument holds.
typedef struct NpccValue {
    // An `NpccValueKind`.
    uint32_t kind;
    // A number or an int.
    float number;
    bool boolean;
    // A point or a place.
    struct NpccVec3 point;
    // An enum's value, or a faction.
    const char *name;
    NpccEntity entity;
    const struct NpccVec3 *route;
    size_t route_count;
} NpccValue;

// One argument of a host action, or one field of a message.
typedef struct NpccArgument {
    const char *name;
    struct NpccValue value;
} NpccArgument;

// Something that happened on a tick. Fields that its kind does not mention are zero.
typedef struct NpccEvent {
    enum NpccEventKind kind;
    enum NpccNoiseKind noise;
    // The NPC that did or sensed it.
    NpccEntity by;
    NpccEntity target;
    NpccToken token;
    struct NpccVec3 position;
    float number;
    const char *name;
    const char *faction;
    // A host action's are in the order that `hostActions` declares them, and a message's in order of name.
    const struct NpccArgument *arguments;
    size_t argument_count;
} NpccEvent;

// A host action that has started and not ended.
typedef struct NpccOpenAction {
    NpccEntity npc;
    NpccToken token;
    const char *name;
} NpccOpenAction;

// A fact or prop, and its name.
typedef struct NpccNamedField {
    const char *name;
    NpccField field;
} NpccNamedField;

// What one frame owes.
typedef struct NpccFrame {
    // How many ticks to run now.
    uint32_t ticks;
    // How far the present is from the pose before the last tick (0) to the pose after it (1).
    float alpha;
} NpccFrame;

// One NPC, as the last tick left it.
typedef struct NpccNpcInfo {
    NpccType npc_type;
    bool awake;
    // The animator state that it should be in, or null.
    const char *anim;
    // The current rule, or "otherwise". It is null before the NPC has thought.
    const char *move_rule;
    // The current rule, or null.
    const char *aim_rule;
    const char *upper_rule;
    const char *voice_rule;
} NpccNpcInfo;

// One change in an NPC's decision log.
typedef struct NpccLogEntry {
    uint64_t tick;
    enum NpccSlot slot;
    // The rule that took over, or whose task moved on. Null is a slot falling idle.
    const char *rule;
    // The labels of the task's new path, below the rule.
    const char *const *labels;
    size_t label_count;
} NpccLogEntry;

// The time that one phase of the tick has taken.
typedef struct NpccTiming {
    // Such as "sense" or "decide".
    const char *phase;
    // The type that it was spent on, or 0 for work on the whole world.
    NpccType npc_type;
    // Summed over all threads.
    double seconds;
} NpccTiming;

// A box that blocks movement and sight, and whose top can be walked on.
typedef struct NpccBox {
    struct NpccVec3 min;
    struct NpccVec3 max;
} NpccBox;

// A ladder, jump or drop between two floors.
typedef struct NpccLink {
    struct NpccVec3 from;
    struct NpccVec3 to;
    bool both_ways;
} NpccLink;

// A light that fades to nothing at its radius.
typedef struct NpccLight {
    // It may be null.
    const char *name;
    struct NpccVec3 position;
    float radius;
    // 1 is full light.
    float intensity;
    // Red, green and blue from 0 to 1, whose mean scales the intensity.
    struct NpccVec3 color;
    bool lit;
} NpccLight;

// All that makes a level. Fill it with `npcc_level_options_init` first. It may have one terrain: a mask
// of tiles, a mesh, or a file.
typedef struct NpccLevelOptions {
    // Set by `npcc_level_options_init`.
    uint32_t size;
    // The bounds. While all four are 0, the level is as large as its terrain, or with no terrain
    // reaches 50 m past the origin and all that is in it.
    float min_x;
    float min_z;
    float max_x;
    float max_z;
    // The side of a cell in metres. 0 means 1 with tiles, and otherwise 0.5.
    float cell_size;
    // Leaves out the floor at y = 0 that a level with no terrain has.
    bool no_ground;
    // The tallest step that is walked, and the tallest ledge that is dropped from, in metres.
    float step_height;
    float drop_height;
    // The steepest walkable face of a mesh, in degrees from 0 to 89.
    float max_slope;
    // The light that is everywhere. Negative means 1 while there are no lights, and otherwise 0.
    float ambient;
    // A stealthy metre costs `1 + stealth_cost * light`.
    float stealth_cost;
    // These get ids that count from 1.
    const struct NpccBox *boxes;
    size_t box_count;
    const struct NpccLink *links;
    size_t link_count;
    const struct NpccLight *lights;
    size_t light_count;
    // A byte for each tile, row by row from the origin, which is not 0 for a wall.
    const uint8_t *tiles;
    size_t tile_columns;
    size_t tile_rows;
    const struct NpccVec3 *vertices;
    size_t vertex_count;
    // Three indexes into `vertices` for each triangle.
    const uint32_t *indices;
    size_t index_count;
    // A Tiled map, an LDtk project, a Moving AI `.map`, or a glTF or OBJ mesh.
    const char *file;
    // What blocks in a Tiled map or an LDtk project. With neither, its collision layers and solid tiles do.
    const char *const *blocked_layers;
    size_t blocked_layer_count;
    const uint32_t *blocked_tiles;
    size_t blocked_tile_count;
} NpccLevelOptions;

// Ground of some kind, such as mud or a road: every floor inside a box. Where two overlap, the later one counts.
typedef struct NpccArea {
    // As types list it in `movement.areas`.
    const char *kind;
    struct NpccBox bounds;
} NpccArea;

// A wall while it is shut, and nothing while it is open.
typedef struct NpccDoor {
    // For `npcc_door_named`, and in events.
    const char *name;
    // What a type must list in `crossings` to go through it while it is shut. Null means "door".
    const char *kind;
    struct NpccBox bounds;
    bool open;
} NpccDoor;

// A level's areas and doors, and how to take its mesh or file. Fill it with `npcc_terrain_options_init` first.
typedef struct NpccTerrainOptions {
    // Set by `npcc_terrain_options_init`.
    uint32_t size;
    // What a mesh's coordinates are multiplied by: 0.01 for centimetres.
    float scale;
    // npcc's x, y and z in terms of a mesh's own, such as "y,z,x" or "-x,y,z". It may be null.
    const char *axes;
    // Which level of an LDtk project, or which scene of a glTF file. It may be null.
    const char *level_name;
    // Whether a mesh is already where the centre of a body may go, so that no radius is kept from its edges.
    bool navmesh;
    // These get ids that count on from those of a file's areas, or from 1.
    const struct NpccArea *areas;
    size_t area_count;
    const struct NpccDoor *doors;
    size_t door_count;
    // An `NpccBlocks` for each of the level's first boxes. The rest stop everything.
    const uint32_t *box_blocks;
    size_t box_blocks_count;
    // A kind, or null, for each of the level's first links. The rest have none.
    const char *const *link_kinds;
    size_t link_kind_count;
} NpccTerrainOptions;

// A message that had no effect.
typedef struct NpccIgnored {
    // Its place among the messages sent before that tick, from 0.
    size_t index;
    // What was wrong with it.
    const char *reason;
} NpccIgnored;

// Names a box of a level. No id is 0, and none is used twice.
typedef uint32_t NpccBoxId;

// Names a link likewise.
typedef uint32_t NpccLinkId;

// Names a light likewise.
typedef uint32_t NpccLightId;

// Who is walking. A person has a radius of 0.35 m and a height of 1.8 m.
typedef struct NpccBody {
    float radius;
    float height;
    // Whether its routes avoid light.
    bool stealth;
} NpccBody;

// One point of a route.
typedef struct NpccWaypoint {
    struct NpccVec3 position;
    // Whether the way here is a link or a drop rather than a walk.
    bool by_link;
} NpccWaypoint;

// A way from one place to another.
typedef struct NpccRoute {
    // If false, the route ends at the reachable place nearest to the goal.
    bool found;
    float length;
    const struct NpccWaypoint *waypoints;
    size_t waypoint_count;
} NpccRoute;

// Takes the next `count` bytes of a recording. Returning false stops the recording with an error. It must
// not throw, jump out, or call into the world.
typedef bool (*NpccWriteBytes)(void *context, const uint8_t *bytes, size_t count);

// What a snapshot holds. Its arrays last as long as the snapshot.
typedef struct NpccSnapshotInfo {
    // The whole snapshot, for `npcc_snapshot_from_bytes`.
    const uint8_t *bytes;
    size_t byte_count;
    // What the game asked to have saved with it.
    const uint8_t *host_data;
    size_t host_data_count;
    // The types to add before restoring it.
    const char *const *type_names;
    size_t type_count;
    uint64_t next_tick;
} NpccSnapshotInfo;

// Sentences for a designer, about what could not be kept after an edit.
typedef struct NpccLosses {
    const char *const *sentences;
    size_t count;
} NpccLosses;

// What a restore changed besides the NPCs.
typedef struct NpccRestored {
    struct NpccLosses losses;
    // The host actions that were open before. Drop them: they get no cancel event.
    const struct NpccOpenAction *voided;
    size_t voided_count;
    // The host actions that now wait for an answer.
    const struct NpccOpenAction *open;
    size_t open_count;
} NpccRestored;

// Names an area of a level. No id is 0, and none is used twice.
typedef uint32_t NpccAreaId;

// A link with a kind, or a shut door, that an NPC's route has reached.
typedef struct NpccCrossing {
    // Null while the NPC is at none.
    const char *kind;
    // 0 on a link.
    NpccEntity door;
    // The near end.
    struct NpccVec3 from;
    // The far end.
    struct NpccVec3 to;
    // Whether the body has left the near end.
    bool has_set_out;
} NpccCrossing;

// A place that an NPC holds on an entity.
typedef struct NpccClaim {
    const char *name;
    // The NPC whose find took it.
    NpccEntity holder;
    // That find's answer.
    NpccEntity entity;
    // The place's number, from 0.
    uint32_t place;
    // Whether the holder is taken under that name too.
    bool both;
} NpccClaim;

// A line of sight for the game to test.
typedef struct NpccRay {
    // The NPC's eye.
    struct NpccVec3 from;
    // The target's chest.
    struct NpccVec3 to;
    // Who is looking, and at whom. Leave both bodies out of the test.
    NpccEntity npc;
    NpccEntity target;
} NpccRay;

// Sets `clear[i]` for each ray that nothing blocks. It must not throw, jump out, or call into the world.
typedef void (*NpccCastRays)(void *context, const struct NpccRay *rays, bool *clear, size_t count);

// How much a world holds and has done.
typedef struct NpccWorldInfo {
    // The number of the next tick, which is also how many have run.
    uint64_t next_tick;
    // How many messages have ever been ignored.
    uint64_t ignored_total;
    // NPCs and things.
    uint32_t npcs;
    uint32_t players;
    uint32_t types;
} NpccWorldInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Lends a type's batches.
enum NpccStatus npcc_batches(struct NpccWorld *world,
                             NpccType npc_type,
                             const struct NpccBatch **out,
                             size_t *count);

// One batch's column of an own number or int fact, or of a number prop. It lasts as a batch's floats do.
enum NpccStatus npcc_batch_numbers(struct NpccWorld *world,
                                   NpccType npc_type,
                                   size_t batch,
                                   NpccField field,
                                   const float **out);

// Likewise an own enum fact, as the indexes of its values, or a bool fact, as 0 or `UINT32_MAX`.
enum NpccStatus npcc_batch_words(struct NpccWorld *world,
                                 NpccType npc_type,
                                 size_t batch,
                                 NpccField field,
                                 const uint32_t **out);

// Likewise a point fact or a place prop.
enum NpccStatus npcc_batch_points(struct NpccWorld *world,
                                  NpccType npc_type,
                                  size_t batch,
                                  NpccField field,
                                  struct NpccPointColumns *out);

// Fills options with their defaults.
enum NpccStatus npcc_load_options_init(struct NpccLoadOptions *out);

// Loads `name`, such as "guard" or "town/baker", from the output folder of `npcc build`. `options` may
// be null.
enum NpccStatus npcc_behavior_load(const char *build,
                                   const char *name,
                                   const struct NpccLoadOptions *options,
                                   struct NpccBehavior **out);

// Loads the text of a `.npc.json` file, for games that keep assets in archives of their own. `options`
// may be null.
enum NpccStatus npcc_behavior_from_ir(const char *ir,
                                      const struct NpccLoadOptions *options,
                                      struct NpccBehavior **out);

// Its name, and where its code came from. The text lasts as long as the behaviour.
enum NpccStatus npcc_behavior_info(const struct NpccBehavior *behavior, struct NpccBehaviorInfo *out);

// Frees a behaviour. Worlds that it was added to keep what they need.
void npcc_behavior_free(struct NpccBehavior *behavior);

// The message of the last call that failed on this thread, or "". It lasts until the next one fails.
const char *npcc_last_error(void);

// The library's version, to compare with `NPCC_VERSION`.
const char *npcc_version(void);

// Adds an NPC or a thing with its type's default facts and props. `out` may be null.
enum NpccStatus npcc_spawn(struct NpccWorld *world,
                           NpccType npc_type,
                           struct NpccVec3 position,
                           float yaw,
                           NpccEntity *out);

// Adds something for NPCs to see and refer to, which the game moves. `out` may be null.
enum NpccStatus npcc_spawn_player(struct NpccWorld *world,
                                  struct NpccVec3 position,
                                  float yaw,
                                  NpccEntity *out);

// Removes an NPC, a thing or a player. Facts that held it read as none from now on, and its open host
// actions are cancelled with the next tick's events.
enum NpccStatus npcc_remove(struct NpccWorld *world, NpccEntity entity);

// Whether the entity is in this world.
enum NpccStatus npcc_contains(struct NpccWorld *world, NpccEntity entity, bool *out);

// An entity's number in spawn order, which a behaviour reads as `me.id`. It is `UINT32_MAX` for none.
uint32_t npcc_entity_id(NpccEntity entity);

// Whether an entity is a player rather than an NPC.
bool npcc_entity_is_player(NpccEntity entity);

// Lends every NPC and thing: by type, and then in spawn order.
enum NpccStatus npcc_npcs(struct NpccWorld *world, const NpccEntity **out, size_t *count);

// Lends every player, in spawn order.
enum NpccStatus npcc_players(struct NpccWorld *world, const NpccEntity **out, size_t *count);

// The pose of an NPC, a thing or a player.
enum NpccStatus npcc_pose(struct NpccWorld *world, NpccEntity entity, struct NpccPose *out);

// Copies the poses of `count` entities to `poses`, which has room for as many.
enum NpccStatus npcc_poses(struct NpccWorld *world,
                           const NpccEntity *entities,
                           size_t count,
                           struct NpccPose *poses);

// Moves a player or a thing, or teleports an NPC.
enum NpccStatus npcc_set_position(struct NpccWorld *world, NpccEntity entity, struct NpccVec3 position);

// As `npcc_set_position` for each of `count` entities. If any is refused, none moves.
enum NpccStatus npcc_set_positions(struct NpccWorld *world,
                                   const NpccEntity *entities,
                                   const struct NpccVec3 *positions,
                                   size_t count);

// Turns a player or an NPC, in radians.
enum NpccStatus npcc_set_yaw(struct NpccWorld *world, NpccEntity entity, float yaw);

// Sets what behaviours read as a player's `vel`, or the velocity that an NPC accelerates from.
enum NpccStatus npcc_set_velocity(struct NpccWorld *world, NpccEntity entity, struct NpccVec3 velocity);

// Shoves an NPC along the ground, in metres a second. The shove adds to its walking, and dies away by its
// `movement.drag`.
enum NpccStatus npcc_push(struct NpccWorld *world, NpccEntity npc, struct NpccVec3 velocity);

// Says who moves an NPC. When the game does, a tick leaves its position alone, and its velocity and yaw
// afterwards are the ones it wants: move it by those and write back where it got to.
enum NpccStatus npcc_set_host_moved(struct NpccWorld *world, NpccEntity npc, bool host_moved);

// Scales the range at which an entity is seen: 0.5 for a crouch, say. It starts at 1.
enum NpccStatus npcc_set_visibility(struct NpccWorld *world, NpccEntity entity, float scale);

// Puts an NPC to sleep, or wakes it. Asleep, it neither senses, thinks nor moves, and can still be seen.
// Falling asleep releases its reservations and cancels its host actions.
enum NpccStatus npcc_set_asleep(struct NpccWorld *world, NpccEntity npc, bool asleep);

// Makes an NPC report this animation whatever it picks, until called with null.
enum NpccStatus npcc_override_anim(struct NpccWorld *world, NpccEntity npc, const char *state);

// Names the states that an NPC's animator has. When it picks any other, it stays as it was.
enum NpccStatus npcc_set_anim_states(struct NpccWorld *world,
                                     NpccEntity npc,
                                     const char *const *states,
                                     size_t count);

// Lends the last tick's events: cancelled host actions, then each NPC's in order, then custom events.
// The world may be changed while they are handled.
enum NpccStatus npcc_events(struct NpccWorld *world, const struct NpccEvent **out, size_t *count);

// Lends every host action that waits for an answer, in the order of NPCs.
enum NpccStatus npcc_open_actions(struct NpccWorld *world, const struct NpccOpenAction **out, size_t *count);

// The handle of a fact, own or shared.
enum NpccStatus npcc_fact(struct NpccWorld *world, NpccType npc_type, const char *name, NpccField *out);

// The handle of a prop. `faction`, `group` and `role` are props of the types that have them.
enum NpccStatus npcc_prop(struct NpccWorld *world, NpccType npc_type, const char *name, NpccField *out);

// Lends all of a type's facts.
enum NpccStatus npcc_facts(struct NpccWorld *world,
                           NpccType npc_type,
                           const struct NpccNamedField **out,
                           size_t *count);

// Lends all of a type's props.
enum NpccStatus npcc_props(struct NpccWorld *world,
                           NpccType npc_type,
                           const struct NpccNamedField **out,
                           size_t *count);

// An NPC's value of a field; a route is lent. For a shared fact, it is the value that it will next read.
enum NpccStatus npcc_get(struct NpccWorld *world, NpccEntity npc, NpccField field, struct NpccValue *out);

// Writes an NPC's fact or prop. A number is floored and bounded as the fact's declaration says. Writing
// a shared fact writes it for all who share it.
enum NpccStatus npcc_set(struct NpccWorld *world,
                         NpccEntity npc,
                         NpccField field,
                         const struct NpccValue *value);

// `npcc_get` for a number.
enum NpccStatus npcc_get_number(struct NpccWorld *world, NpccEntity npc, NpccField field, float *out);

// `npcc_set` for a number.
enum NpccStatus npcc_set_number(struct NpccWorld *world, NpccEntity npc, NpccField field, float number);

// A faction fact's value, or with a null `faction` a world fact's, as a number.
enum NpccStatus npcc_shared_fact(struct NpccWorld *world,
                                 const char *fact,
                                 const char *faction,
                                 float *out);

// Makes a helper that runs at most `max_ticks` in a frame (8 suits most games) and drops the rest, so
// that one slow frame does not cause a slower one.
enum NpccStatus npcc_fixed_step_new(uint32_t max_ticks, struct NpccFixedStep **out);

// Adds a frame's time.
enum NpccStatus npcc_fixed_step_advance(struct NpccFixedStep *step, double seconds, struct NpccFrame *out);

// Frees the helper.
void npcc_fixed_step_free(struct NpccFixedStep *step);

// An NPC's type, rules and animation.
enum NpccStatus npcc_npc_info(struct NpccWorld *world, NpccEntity npc, struct NpccNpcInfo *out);

// Lends the move slot's rule, and then the labels of its task down to the running leaf.
enum NpccStatus npcc_task_path(struct NpccWorld *world,
                               NpccEntity npc,
                               const char *const **out,
                               size_t *count);

// Lends an NPC's last 16 changes of rule or task path, oldest first.
enum NpccStatus npcc_decision_log(struct NpccWorld *world,
                                  NpccEntity npc,
                                  const struct NpccLogEntry **out,
                                  size_t *count);

// Has every tick explain this NPC's decision, until called with 0. It changes no result.
enum NpccStatus npcc_watch(struct NpccWorld *world, NpccEntity npc);

// Lends what the watched NPC sensed and decided on the last tick, and why, as JSON for a debug view. It is
// "null" if that NPC was not awake.
enum NpccStatus npcc_explanation(struct NpccWorld *world, const char **out);

// Lends the position queries that an NPC is asking, with each candidate's verdict, as JSON for a debug view.
enum NpccStatus npcc_query_reports(struct NpccWorld *world, NpccEntity npc, const char **out);

// Starts or stops timing ticks, and sets the counters to zero.
enum NpccStatus npcc_set_profiling(struct NpccWorld *world, bool on);

// Lends the time spent since profiling started, in order of phase and then of type.
enum NpccStatus npcc_profile(struct NpccWorld *world, const struct NpccTiming **out, size_t *count);

// Fills options with their defaults, which make flat ground.
enum NpccStatus npcc_level_options_init(struct NpccLevelOptions *out);

// Builds a level.
enum NpccStatus npcc_level_new(const struct NpccLevelOptions *options, struct NpccLevel **out);

// Fills options with their defaults. `size` is `sizeof(NpccTerrainOptions)`.
enum NpccStatus npcc_terrain_options_init(size_t size, struct NpccTerrainOptions *out);

// Builds a level with areas or doors, or whose mesh or file needs more said about it. `terrain` may be null.
enum NpccStatus npcc_level_new_with(const struct NpccLevelOptions *options,
                                    const struct NpccTerrainOptions *terrain,
                                    struct NpccLevel **out);

// What was left out of the level's file or guessed, a line for each, or "". The text lasts as long as the level.
enum NpccStatus npcc_level_warnings(const struct NpccLevel *level,
                                    const char **out);

// Frees a level. Worlds that were given it keep their own copies.
void npcc_level_free(struct NpccLevel *level);

// Sounds a noise that carries `loudness` metres. `kind` is an `NpccNoiseKind`.
//
// This and the other messages are queued for the next tick. One that then turns out to be bad is listed
// by `npcc_ignored`.
enum NpccStatus npcc_send_stimulus(struct NpccWorld *world,
                                   struct NpccVec3 position,
                                   float loudness,
                                   uint32_t kind);

// Sets `event.damaged`. The amounts of one tick add up, and `by` may be 0.
enum NpccStatus npcc_send_damaged(struct NpccWorld *world, NpccEntity npc, NpccEntity by, float amount);

// Sets `event.talked`. `by` may be 0.
enum NpccStatus npcc_send_talk(struct NpccWorld *world, NpccEntity npc, NpccEntity by);

// Sets `event.witnessed`. `who` may be 0.
enum NpccStatus npcc_send_witnessed(struct NpccWorld *world,
                                    NpccEntity npc,
                                    NpccEntity who,
                                    struct NpccVec3 position);

// Changes a faction fact, or with a null `faction` a world fact. `merge` is an `NpccMerge`.
enum NpccStatus npcc_send_merge_shared(struct NpccWorld *world,
                                       const char *fact,
                                       const char *faction,
                                       uint32_t merge,
                                       float number);

// Asks for a shared fact's value at the end of the next tick, as an event. `faction` may be null.
enum NpccStatus npcc_send_get_shared(struct NpccWorld *world, const char *fact, const char *faction);

// Sets the relation between two factions, both ways.
enum NpccStatus npcc_send_relation(struct NpccWorld *world, const char *a, const char *b, float relation);

// Sets the hour unless it is negative, and the ticks in a day (at least 24) unless that is 0.
enum NpccStatus npcc_send_clock(struct NpccWorld *world, float hour, uint32_t day_ticks);

// Fires a state machine's trigger.
enum NpccStatus npcc_send_trigger(struct NpccWorld *world, NpccEntity npc, const char *name);

// Answers a host action. An answer that comes after the action has ended is ignored.
enum NpccStatus npcc_finish_action(struct NpccWorld *world, NpccToken token, bool ok);

// Answers an NPC's open host action by its name.
enum NpccStatus npcc_finish_named_action(struct NpccWorld *world,
                                         NpccEntity npc,
                                         const char *name,
                                         bool ok);

// Lends the messages that the last tick ignored.
enum NpccStatus npcc_ignored(struct NpccWorld *world, const struct NpccIgnored **out, size_t *count);

// Puts the world in a copy of a level. NPCs keep their state and find new routes.
enum NpccStatus npcc_set_level(struct NpccWorld *world, const struct NpccLevel *level);

// Goes back to endless flat ground.
enum NpccStatus npcc_clear_level(struct NpccWorld *world);

// Adds a box, such as a fallen tree. NPCs whose routes it may cross find new ones. `out` may be null.
enum NpccStatus npcc_add_box(struct NpccWorld *world, const struct NpccBox *solid, NpccBoxId *out);

// Removes a box, whether it was added or came with the level.
enum NpccStatus npcc_remove_box(struct NpccWorld *world, NpccBoxId id);

// Adds a ladder, a jump or a drop. `out` may be null.
enum NpccStatus npcc_add_link(struct NpccWorld *world, const struct NpccLink *link, NpccLinkId *out);

// Removes a link. An NPC that is on it gets to its end.
enum NpccStatus npcc_remove_link(struct NpccWorld *world, NpccLinkId id);

// Adds a light, for sight and for stealthy routes. `out` may be null.
enum NpccStatus npcc_add_light(struct NpccWorld *world, const struct NpccLight *light, NpccLightId *out);

// Replaces a light, to move or dim it.
enum NpccStatus npcc_set_light(struct NpccWorld *world, NpccLightId id, const struct NpccLight *light);

// Lights or douses a light.
enum NpccStatus npcc_set_lit(struct NpccWorld *world, NpccLightId id, bool lit);

// Removes a light.
enum NpccStatus npcc_remove_light(struct NpccWorld *world, NpccLightId id);

// The first light with this name, or 0.
enum NpccStatus npcc_light_named(struct NpccWorld *world, const char *name, NpccLightId *out);

// Finds a route at once, however long that takes. Its waypoints are lent.
enum NpccStatus npcc_find_route(struct NpccWorld *world,
                                const struct NpccBody *body,
                                struct NpccVec3 from,
                                struct NpccVec3 to,
                                struct NpccRoute *out);

// The height of the floor that a point is on or above. It is NaN inside a wall or over a void.
enum NpccStatus npcc_floor_at(struct NpccWorld *world, struct NpccVec3 position, float *out);

// The ambient light plus that of every lit light in range.
enum NpccStatus npcc_light_at(struct NpccWorld *world, struct NpccVec3 position, float *out);

// Whether nothing solid lies between two points.
enum NpccStatus npcc_line_of_sight(struct NpccWorld *world,
                                   struct NpccVec3 from,
                                   struct NpccVec3 to,
                                   bool *out);

// Lends the points that an NPC has yet to walk to. There are none on open ground.
enum NpccStatus npcc_npc_route(struct NpccWorld *world,
                               NpccEntity npc,
                               const struct NpccVec3 **out,
                               size_t *count);

// Sets how many steps of route search a tick may take. 0 is the default, which grows with the population.
enum NpccStatus npcc_set_route_budget(struct NpccWorld *world, uint32_t steps);

// How many NPCs are waiting for a route.
enum NpccStatus npcc_waiting_for_routes(struct NpccWorld *world, uint32_t *out);

// Starts recording to a file, by custom a `.npcrec`, in place of any that is there. It holds the behaviours,
// the level, the world as it now is, and every later call that changes it. A thread writes the file. If a
// write fails, the recording stops and the game goes on: see `npcc_is_recording`.
enum NpccStatus npcc_record_to_file(struct NpccWorld *world, const char *path);

// As `npcc_record_to_file`, to the game's own sink, and with no thread. `write` is called now, at the end of
// each tick, and when the recording stops or the world is freed, always on the thread that made that call.
// `context` must last until the recording has stopped.
enum NpccStatus npcc_record_to(struct NpccWorld *world, NpccWriteBytes write, void *context);

// Starts recording to memory, which keeps at least the last `seconds` of ticks for `npcc_save_recent`.
enum NpccStatus npcc_record_recent(struct NpccWorld *world, uint32_t seconds);

// Writes what `npcc_record_recent` has kept to a file, whole or not at all. The recording goes on.
enum NpccStatus npcc_save_recent(struct NpccWorld *world, const char *path);

// Lends the bytes that `npcc_save_recent` would write.
enum NpccStatus npcc_recent_recording(struct NpccWorld *world, const uint8_t **out, size_t *count);

// Whether a recording is being made. This turns false by itself when a write fails, and
// `npcc_stop_recording` then gives the error.
enum NpccStatus npcc_is_recording(struct NpccWorld *world, bool *out);

// Ends the recording, if there is one, and waits until it is written. It fails if a write did, now or
// earlier, and the recording has ended even so.
enum NpccStatus npcc_stop_recording(struct NpccWorld *world);

// Gives an entity the name that the tools call it by in a recording. Names change no result and no hash.
enum NpccStatus npcc_set_name(struct NpccWorld *world, NpccEntity entity, const char *name);

// Saves the world, with `count` bytes of the game's own, which may be none.
enum NpccStatus npcc_snapshot(struct NpccWorld *world,
                              const uint8_t *host_data,
                              size_t count,
                              struct NpccSnapshot **out);

// Checks and copies a snapshot's bytes.
enum NpccStatus npcc_snapshot_from_bytes(const uint8_t *bytes, size_t count, struct NpccSnapshot **out);

// A snapshot for a game's saves from before it had NPCs in them. Restoring it puts the world's NPCs back at
// home with their default facts.
enum NpccStatus npcc_snapshot_empty(struct NpccSnapshot **out);

// Reads a snapshot from a file.
enum NpccStatus npcc_snapshot_read(const char *path, struct NpccSnapshot **out);

// Writes a snapshot to a file, whole or not at all.
enum NpccStatus npcc_snapshot_write(const struct NpccSnapshot *snapshot, const char *path);

// What a snapshot holds.
enum NpccStatus npcc_snapshot_info(const struct NpccSnapshot *snapshot, struct NpccSnapshotInfo *out);

// Frees a snapshot.
void npcc_snapshot_free(struct NpccSnapshot *snapshot);

// Makes the world what it was. Add the types, which match by name, and set the level first. Entities
// keep their handles. `out` is lent, and may be null.
enum NpccStatus npcc_restore(struct NpccWorld *world,
                             const struct NpccSnapshot *snapshot,
                             struct NpccRestored *out);

// Gives a type an edited behaviour, keeping what still fits by name. `losses` is lent, and may be null.
enum NpccStatus npcc_reload(struct NpccWorld *world,
                            NpccType npc_type,
                            const struct NpccBehavior *behavior,
                            struct NpccLosses *losses);

// As `npcc_reload`, giving each of `count` types its behaviour at once. An edit to a trait, a message or a
// shared fact needs this, since the types that use it must agree at every moment.
enum NpccStatus npcc_reload_all(struct NpccWorld *world,
                                const NpccType *npc_types,
                                const struct NpccBehavior *const *behaviors,
                                size_t count,
                                struct NpccLosses *losses);

// Makes an NPC one of another type, keeping what fits by name. `losses` is lent, and may be null.
enum NpccStatus npcc_change_type(struct NpccWorld *world,
                                 NpccEntity npc,
                                 NpccType npc_type,
                                 struct NpccLosses *losses);

// Removes an NPC, and lends it as bytes for `npcc_put_npc` in this or another world.
enum NpccStatus npcc_take_npc(struct NpccWorld *world, NpccEntity npc, const uint8_t **out, size_t *count);

// Adds an NPC from the bytes of `npcc_take_npc`. `losses` is lent; it and `out` may be null.
enum NpccStatus npcc_put_npc(struct NpccWorld *world,
                             NpccType npc_type,
                             const uint8_t *bytes,
                             size_t count,
                             NpccEntity *out,
                             struct NpccLosses *losses);

// Makes an empty checkpoint.
enum NpccStatus npcc_checkpoint_new(struct NpccCheckpoint **out);

// Copies the world's state into a checkpoint.
enum NpccStatus npcc_checkpoint(struct NpccWorld *world, struct NpccCheckpoint *checkpoint);

// Makes the world what it was at a checkpoint. One of another world is refused.
enum NpccStatus npcc_roll_back(struct NpccWorld *world, const struct NpccCheckpoint *checkpoint);

// Frees a checkpoint.
void npcc_checkpoint_free(struct NpccCheckpoint *checkpoint);

// Adds an area, on top of any others. NPCs whose routes it may change find new ones. `area_size` is
// `sizeof(NpccArea)`, and `out` may be null.
enum NpccStatus npcc_add_area(struct NpccWorld *world,
                              size_t area_size,
                              const struct NpccArea *area,
                              NpccAreaId *out);

// Removes an area, whether it was added or came with the level.
enum NpccStatus npcc_remove_area(struct NpccWorld *world, NpccAreaId id);

// The kind of the topmost area at a point, or null on plain floor.
enum NpccStatus npcc_area_at(struct NpccWorld *world, struct NpccVec3 position, const char **out);

// As `npcc_add_box`, for smoke or glass. `stops` is an `NpccBlocks`.
enum NpccStatus npcc_add_box_blocking(struct NpccWorld *world,
                                      const struct NpccBox *solid,
                                      uint32_t stops,
                                      NpccBoxId *out);

// As `npcc_add_link`, for one that exists only for the types that list its kind in `crossings`.
enum NpccStatus npcc_add_link_of_kind(struct NpccWorld *world,
                                      const struct NpccLink *link,
                                      const char *kind,
                                      NpccLinkId *out);

// The door with this name, or 0. A fact or a message can hold it. Look it up again after `npcc_set_level`.
enum NpccStatus npcc_door_named(struct NpccWorld *world, const char *name, NpccEntity *out);

// A door as it is now. `door_size` is `sizeof(NpccDoor)`.
enum NpccStatus npcc_door(struct NpccWorld *world,
                          NpccEntity entity,
                          size_t door_size,
                          struct NpccDoor *out);

// Opens or shuts a door at once, and says whether it now is as asked. The next tick has the event. A door does
// not shut while anyone is in it or crossing it, nor before a tick has run since it opened. `out` may be null.
enum NpccStatus npcc_set_door(struct NpccWorld *world,
                              NpccEntity entity,
                              bool open,
                              bool *out);

// The crossing that an NPC's move is waiting for. `crossing_size` is `sizeof(NpccCrossing)`.
enum NpccStatus npcc_npc_crossing(struct NpccWorld *world,
                                  NpccEntity npc,
                                  size_t crossing_size,
                                  struct NpccCrossing *out);

// Whether a type was made with `thing`. Things are spawned, read and removed as NPCs are.
enum NpccStatus npcc_is_thing(struct NpccWorld *world, NpccType npc_type, bool *out);

// The type of an NPC, a thing or a player. That of a player without facts is 0.
enum NpccStatus npcc_type_of(struct NpccWorld *world, NpccEntity entity, NpccType *out);

// Adds a player that has the traits, facts and props of a type of thing. `out` may be null.
enum NpccStatus npcc_spawn_player_as(struct NpccWorld *world,
                                     NpccType npc_type,
                                     struct NpccVec3 position,
                                     float yaw,
                                     NpccEntity *out);

// Sends a message that a behaviour declares with `message`, to be read on the next tick. `by` may be 0, and
// the fields that `arguments` leaves out take their defaults. An unknown message or a wrong argument is
// refused at once.
enum NpccStatus npcc_send_message(struct NpccWorld *world,
                                  NpccEntity to,
                                  const char *name,
                                  NpccEntity by,
                                  const struct NpccArgument *arguments,
                                  size_t count);

// The answer that an NPC has to a query: a point, or for a find an entity. With none, it is the entity 0.
enum NpccStatus npcc_answer(struct NpccWorld *world,
                            NpccEntity npc,
                            const char *query,
                            struct NpccValue *out);

// Lends every place that is held, in the order of its holders. `claim_size` is `sizeof(NpccClaim)`.
enum NpccStatus npcc_claims(struct NpccWorld *world,
                            size_t claim_size,
                            const struct NpccClaim **out,
                            size_t *count);

// Makes an empty world on endless flat ground. `seed` decides every `random()`.
enum NpccStatus npcc_world_new(uint64_t seed, struct NpccWorld **out);

// Ends any recording, and frees a world and all that it has lent. It fails only if the world is in another
// call. Call `npcc_stop_recording` first to learn whether the recording was written.
enum NpccStatus npcc_world_free(struct NpccWorld *world);

// Sets how many threads a tick may use. 0, the default, is one for each core; with 1, none is started.
enum NpccStatus npcc_set_threads(struct NpccWorld *world, uint32_t threads);

// Adds a type. NPCs act, and are listed, in the order of their types and then of their spawning.
enum NpccStatus npcc_add_type(struct NpccWorld *world, const struct NpccBehavior *behavior, NpccType *out);

// A type's name, and where the code that it now runs came from.
enum NpccStatus npcc_type_info(struct NpccWorld *world, NpccType npc_type, struct NpccBehaviorInfo *out);

// Makes a type's NPCs think only on every `ticks`-th tick, in turns, unless something wakes them. They
// still sense and move on every tick.
enum NpccStatus npcc_set_think_every(struct NpccWorld *world, NpccType npc_type, uint32_t ticks);

// Keeps only the `limit` NPCs nearest to any player awake, chosen afresh on each tick. A negative
// limit means none, which is the default.
enum NpccStatus npcc_set_awake_limit(struct NpccWorld *world, int32_t limit);

// Advances the world by a sixtieth of a second.
enum NpccStatus npcc_tick(struct NpccWorld *world);

// As `npcc_tick`, with the game's physics in place of the level for line of sight. `cast` is called at
// most once, on this thread, with all of the tick's rays.
enum NpccStatus npcc_tick_with_rays(struct NpccWorld *world, NpccCastRays cast, void *context);

// How much the world holds and has done.
enum NpccStatus npcc_world_info(struct NpccWorld *world, struct NpccWorldInfo *out);

// A hash of all that can affect a later tick, for finding desyncs. Within one release it is the same at
// any thread count, on either back end and on any platform. It reads every NPC.
enum NpccStatus npcc_hash(struct NpccWorld *world, uint64_t *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NPCC_H */
