//! A world with shorthands for writing small behaviours and watching them run.

use std::fmt::Display;

use npcc_core::{check, model};
use npcc_runtime::nav::{Level, LevelSpec, Solid};
use npcc_runtime::{Backend, Behavior, Entity, Event, Loader, Loss, NpcType, Point, Slot, Value, World};
use npcc_typescript::{Outcome, evaluate_in_memory};

pub const ORIGIN: Point = [0.0; 3];

/// Stands for `$` in a test's source, so that a callback need not list the names it uses.
const EVERY_NAME: &str = "({ fact, prop, sensed, memory, me, act, rule, query, boss, event, group, schedule, merge, \
    relation, isHostile, isFriendly, point, none, random, min, max, abs, clamp, dist, distXZ, not, and, or, select, \
    otherwise, task, crossing, lerp, smoothstep, atan2 })";

/// The traits and messages that every module may use.
const SHARED: &str = "const Health = trait('health', { hp: t.num(100, { min: 0 }) }), \
    Job = trait('job', { left: t.num(10), pay: t.num(), kind: t.enum(['chop', 'cook']), owner: t.entity(), spot: t.point([1, 2, 3]) }), \
    Tag = trait('tag'), Hit = message('hit', { damage: t.num() }), \
    Chop = message('chop', { amount: t.num(1) }), \
    Spotted = message('spotted', { at: t.point(), who: t.entity(), level: t.enum(['low', 'high'], 'high'), sure: t.bool() });";

/// As [`module`], for a thing, which is named `thing` unless the fields say otherwise.
pub fn thing_module(fields: &str) -> String {
    module(fields).replace("npc({ ...defaults,", "thing({ name: \"thing\",")
}

/// A module from the fields of its type, as in `rules: $ => [...]`. Unless they say otherwise, the
/// type is named `npc`, senses nothing, has no rules and idles.
pub fn module(fields: &str) -> String {
    let fields = fields.replace("$ =>", &format!("{EVERY_NAME} =>"));
    format!(
        "import {{ bossFacts, Door, message, npc, q, seconds, step, t, thing, trait }} from \"@npcc/sdk\"; {SHARED}\n\
         const defaults = {{ name: \"npc\", senses: {{}}, rules: () => [], otherwise: ({{ act }}) => act.idle() }}\n\
         export default npc({{ ...defaults, {fields} }})\n"
    )
}

/// The IR of a whole module, which must evaluate.
pub fn ir(source: &str) -> String {
    ir_with(source, &[])
}

/// As [`ir`], for a module that imports these files, each given as its name and its text.
pub fn ir_with(source: &str, imports: &[(&str, &str)]) -> String {
    match evaluate_in_memory("npc.ts", &[&[("npc.ts", source)], imports].concat()).outcome {
        Outcome::Type(ir) => ir,
        Outcome::Helper => panic!("no default export in\n{source}"),
        Outcome::Failed(errors) => panic!("{errors:#?}\nin\n{source}"),
    }
}

/// The checked model of a whole module, which must have no errors.
pub fn checked(source: &str) -> model::Behavior {
    checked_with(source, &[])
}

fn checked_with(source: &str, imports: &[(&str, &str)]) -> model::Behavior {
    let checked = check::check("npc.ts", &ir_with(source, imports));
    let sentences: Vec<String> = checked.diagnostics.iter().map(|diagnostic| diagnostic.sentence()).collect();
    checked.behavior.unwrap_or_else(|| panic!("{sentences:#?}\nin\n{source}"))
}

/// Compiles a whole module, and makes sure that the back end is the one asked for.
pub fn compile(source: &str, backend: Backend) -> Behavior {
    compile_with(source, &[], backend)
}

/// As [`compile`], with imports as for [`ir_with`].
pub fn compile_with(source: &str, imports: &[(&str, &str)], backend: Backend) -> Behavior {
    let behavior = Behavior::from_model(checked_with(source, imports), &Loader::default().backend(backend));
    assert_eq!(behavior.code_origin().is_native(), backend == Backend::Native, "{:?}", behavior.code_origin());
    behavior
}

/// Runs a test on each back end, and requires that both end in the same state.
pub fn on_both_backends(test: impl Fn(&mut Sim)) {
    let [native, interpreted] = [Backend::Native, Backend::Interpreter].map(|backend| {
        let mut sim = Sim::new(backend);
        test(&mut sim);
        sim.hash()
    });
    assert_eq!(native, interpreted, "the back ends ended in different states");
}

pub struct Sim {
    pub world: World,
    pub backend: Backend,
}

impl std::ops::Deref for Sim {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl std::ops::DerefMut for Sim {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Sim {
    pub fn new(backend: Backend) -> Self {
        Self { world: World::new(0), backend }
    }

    pub fn enter(&mut self, level: LevelSpec) {
        self.world.set_level(Level::new(level).unwrap()).unwrap();
    }

    /// Adds a type from its fields; see [`module`].
    pub fn define(&mut self, fields: &str) -> NpcType {
        self.world.add_type(&compile(&module(fields), self.backend)).unwrap()
    }

    /// Adds a type of thing from its fields; see [`thing_module`].
    pub fn define_thing(&mut self, fields: &str) -> NpcType {
        self.world.add_type(&compile(&thing_module(fields), self.backend)).unwrap()
    }

    /// Reloads a type from new fields.
    pub fn redefine(&mut self, ty: NpcType, fields: &str) -> Vec<Loss> {
        self.world.reload(ty, &compile(&module(fields), self.backend)).unwrap()
    }

    /// Spawns an NPC facing +Z.
    pub fn place(&mut self, ty: NpcType, pos: Point) -> Entity {
        self.world.spawn(ty, pos, 0.0).unwrap()
    }

    /// Spawns an NPC, and sets its fact `goal`.
    pub fn send_to(&mut self, ty: NpcType, from: Point, goal: Point) -> Entity {
        let npc = self.place(ty, from);
        self.set_fact(npc, "goal", goal);
        npc
    }

    /// Adds a type, and one NPC of it at the origin.
    pub fn one(&mut self, fields: &str) -> Entity {
        let ty = self.define(fields);
        self.place(ty, ORIGIN)
    }

    pub fn player(&mut self, pos: Point) -> Entity {
        self.world.spawn_player(pos, 0.0).unwrap()
    }

    pub fn type_of(&self, npc: Entity) -> NpcType {
        self.world.type_of(npc).unwrap().unwrap()
    }

    pub fn set_fact(&mut self, npc: Entity, name: &str, value: impl Into<Value>) {
        let field = self.world.fact(self.type_of(npc), name).unwrap();
        self.world.set(npc, field, value).unwrap();
    }

    pub fn set_prop(&mut self, npc: Entity, name: &str, value: impl Into<Value>) {
        let field = self.world.prop(self.type_of(npc), name).unwrap();
        self.world.set(npc, field, value).unwrap();
    }

    /// A fact's value.
    pub fn value(&self, npc: Entity, name: &str) -> Value {
        self.world.get(npc, self.world.fact(self.type_of(npc), name).unwrap()).unwrap()
    }

    pub fn number(&self, npc: Entity, name: &str) -> f32 {
        self.value(npc, name).as_number().unwrap()
    }

    pub fn flag(&self, npc: Entity, name: &str) -> bool {
        let Value::Bool(on) = self.value(npc, name) else { panic!("{name} is not a bool") };
        on
    }

    pub fn point(&self, npc: Entity, name: &str) -> Point {
        let Value::Point(point) = self.value(npc, name) else { panic!("{name} is not a point") };
        point
    }

    pub fn entity(&self, npc: Entity, name: &str) -> Option<Entity> {
        let Value::Entity(entity) = self.value(npc, name) else { panic!("{name} is not an entity") };
        entity
    }

    pub fn pos(&self, entity: Entity) -> Point {
        self.world.pose(entity).unwrap().pos
    }

    /// The move slot's rule.
    pub fn rule(&self, npc: Entity) -> String {
        self.rule_in(npc, Slot::Move)
    }

    /// A slot's rule, or `-`.
    pub fn rule_in(&self, npc: Entity, slot: Slot) -> String {
        self.world.npc(npc).unwrap().rule(slot).unwrap_or("-").to_owned()
    }

    /// Runs some ticks, and returns their events, each with its tick.
    pub fn run(&mut self, ticks: u64) -> Vec<(u64, Event)> {
        let mut events = Vec::new();
        for _ in 0..ticks {
            let tick = self.world.next_tick();
            self.world.tick();
            events.extend(self.world.events().iter().map(|event| (tick, event.clone())));
        }
        events
    }

    /// Runs some ticks, and returns what `watch` saw after each.
    pub fn series<T>(&mut self, ticks: u64, watch: impl Fn(&Sim) -> T) -> Vec<T> {
        let step = |_| {
            self.world.tick();
            watch(self)
        };
        (0..ticks).map(step).collect()
    }

    /// Runs some ticks, calling `before` with the number of each, and lists what `watch` saw first
    /// and each change to it, as in `patrol@0 chase@12`.
    pub fn changes<T: Display>(
        &mut self,
        ticks: u64,
        mut before: impl FnMut(&mut Sim, u64),
        watch: impl Fn(&Sim) -> T,
    ) -> String {
        let (mut changes, mut last) = (Vec::new(), None);
        for _ in 0..ticks {
            let tick = self.world.next_tick();
            before(self, tick);
            self.world.tick();
            let now = watch(self).to_string();
            if last.as_ref() != Some(&now) {
                changes.push(format!("{now}@{tick}"));
                last = Some(now);
            }
        }
        changes.join(" ")
    }
}

/// Flat ground that reaches 20 m each way from the origin, with these boxes on it.
pub fn yard(boxes: &[Solid]) -> LevelSpec {
    let mut spec = LevelSpec::flat([-20.0, -20.0, 20.0, 20.0]);
    spec.boxes = boxes.to_vec();
    spec
}

/// A wall 3 m high, from its least x and z to its greatest.
pub fn wall(left: f32, near: f32, right: f32, far: f32) -> Solid {
    Solid { min: [left, 0.0, near], max: [right, 3.0, far] }
}

/// The names of the events that [`Sim::run`] gave.
pub fn names(events: &[(u64, Event)]) -> Vec<&'static str> {
    events.iter().map(|(_, event)| event.name()).collect()
}

/// The distance between two points on the ground.
pub fn gap(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}

#[track_caller]
pub fn assert_near(got: &[f32], expected: &[f32], slack: f32) {
    let near = got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= slack);
    assert!(near, "expected {expected:?} within {slack}, got {got:?}");
}
