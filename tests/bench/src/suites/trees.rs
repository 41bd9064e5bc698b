//! Behaviour trees: townsfolk who each have a job, and run whichever of its errands their mood calls for.
//!
//! One description becomes both an npcc task and a tree that plain Rust walks for every NPC, and the two are checked for the
//! same running leaf in every NPC. The small and the large tree are equally deep, so as many of
//! their nodes are active at a time. Neighbours in memory have nothing in common.

use std::time::Duration;

use npcc_runtime::{Behavior, World};
use serde_json::{Value, json};

use crate::behaviors;
use crate::kernel::KernelRunner;
use crate::measure::{Samples, time};
use crate::report::{Report, Target, grouped};

const NPCS: usize = 100_000;
/// Ticks in a turn. Between turns, a tenth of the NPCs change their mood.
const RUN: u32 = 4;
const TURNS: u32 = 14;
/// The first turns spread the NPCs over their errands' steps.
const WARM_TURNS: u32 = 6;

pub fn run(report: &mut Report) {
    let random = &mut fastrand::Rng::with_seed(1);
    for tree in [town(2, 3), town(8, 7)] {
        let mut folk: Vec<Person> = (0..NPCS).map(|_| Person::random(random)).collect();
        let (mut ours, mut plain) = (Npcc::new(&tree, &folk), Interpreter::new(&tree, &folk));
        let mut times: [Vec<Duration>; 2] = Default::default();
        for turn in 0..TURNS {
            folk.iter_mut().for_each(|it| it.mood = if random.f32() < 0.1 { random.f32() } else { it.mood });
            let turn_times = [ours.decide(&folk), plain.decide(&folk, turn * RUN..(turn + 1) * RUN)];
            times.iter_mut().zip(turn_times).filter(|_| turn >= WARM_TURNS).for_each(|(all, these)| all.extend(these));
            assert!(ours.leaves() == plain.leaves(), "the interpreter decided differently");
        }
        let [ours, plain] = times.map(|times| Samples::new(times).per(NPCS));
        let work = format!("Tree of {} nodes, mixed, {}", tree.size(), grouped(NPCS));
        report.versus(&work, ours, "a Rust interpreter", plain, Target::AtLeast(3.0));
    }
}

/// A world that runs the small tree, and the same for a peer.
pub fn for_the_web(count: usize) -> (World, Value) {
    let (tree, mut world, random) = (town(2, 3), World::new(0), &mut fastrand::Rng::with_seed(1));
    let ty = world.add_type(&tree.behavior()).unwrap();
    let folk = Value::from_iter((0..count).map(|_| {
        let Person { job, mood, pos } = Person::random(random);
        let npc = world.spawn(ty, pos, 0.0).unwrap();
        for (fact, value) in [("job", job), ("mood", mood)] {
            world.set(npc, world.fact(ty, fact).unwrap(), value).unwrap();
        }
        json!([job, mood])
    }));
    (world, json!({ "tree": tree.definition(), "folk": folk }))
}

enum Node {
    Selector(Vec<Node>),
    Sequence(Vec<Node>),
    Leaf(Leaf),
}

#[derive(Clone, Copy, Debug)]
enum Leaf {
    JobBelow(f32),
    MoodBelow(f32),
    /// Steps are numbered through the whole tree, so an errand's walk is even and its work odd.
    Walk {
        step: u32,
        ticks: u32,
        to: [f32; 2],
    },
    Work {
        step: u32,
        ticks: u32,
    },
}

fn town(jobs: u32, errands: u32) -> Node {
    let errand = |job: u32, errand: u32| {
        let step = 2 * (job * errands + errand);
        Node::Sequence(vec![
            Node::Leaf(Leaf::MoodBelow((errand + 1) as f32 / errands as f32)),
            Node::Leaf(Leaf::Walk { step, ticks: 9 + step % 7, to: [10.0 + job as f32, 10.0 + errand as f32] }),
            Node::Leaf(Leaf::Work { step: step + 1, ticks: 11 + step % 5 }),
        ])
    };
    let job = |job: u32| {
        let errands = Node::Selector((0..errands).map(|index| errand(job, index)).collect());
        Node::Sequence(vec![Node::Leaf(Leaf::JobBelow((job + 1) as f32 / jobs as f32)), errands])
    };
    Node::Selector((0..jobs).map(job).collect())
}

impl Node {
    fn size(&self) -> usize {
        match self {
            Node::Selector(children) | Node::Sequence(children) => 1 + children.iter().map(Node::size).sum::<usize>(),
            Node::Leaf(_) => 1,
        }
    }

    fn behavior(&self) -> Behavior {
        behaviors::from_source(&format!(
            "import {{ npc, t }} from '@npcc/sdk'
            export default npc({{
              name: 'townsfolk', facts: {{ job: t.num(), mood: t.num() }}, props: {{ pace: t.num(1.4) }}, senses: {{}},
              rules: ({{ fact, prop, act, rule, task, point }}) => [rule('live').when(true).do({})],
              otherwise: ({{ act }}) => act.idle(),
            }})",
            self.source()
        ))
    }

    /// In mistreevous's JSON.
    fn definition(&self) -> Value {
        let list = |children: &[Node]| Value::from_iter(children.iter().map(Node::definition));
        match self {
            Node::Selector(children) => json!({ "type": "selector", "children": list(children) }),
            Node::Sequence(children) => json!({ "type": "sequence", "children": list(children) }),
            Node::Leaf(Leaf::JobBelow(bound)) => json!({ "type": "condition", "call": "JobBelow", "args": [bound] }),
            Node::Leaf(Leaf::MoodBelow(bound)) => json!({ "type": "condition", "call": "MoodBelow", "args": [bound] }),
            Node::Leaf(Leaf::Walk { step, ticks, .. } | Leaf::Work { step, ticks }) => {
                json!({ "type": "action", "call": "Step", "args": [step, ticks] })
            }
        }
    }

    fn source(&self) -> String {
        let list = |children: &[Node]| children.iter().map(Node::source).collect::<Vec<_>>().join(", ");
        match self {
            Node::Selector(children) => format!("task.selector([{}])", list(children)),
            Node::Sequence(children) => format!("task.sequence([{}])", list(children)),
            Node::Leaf(Leaf::JobBelow(bound)) => format!("task.check(fact.job.lt({bound}))"),
            Node::Leaf(Leaf::MoodBelow(bound)) => format!("task.check(fact.mood.lt({bound}))"),
            Node::Leaf(Leaf::Walk { step, ticks, to: [x, z] }) => {
                format!("act.moveTo(point({x}, 0, {z}), prop.pace).for({ticks}).named('{step}')")
            }
            Node::Leaf(Leaf::Work { step, ticks }) => {
                format!("act.playAnim('work {step}').for({ticks}).named('{step}')")
            }
        }
    }

    /// Selectors and checks are reactive, as a task's are, so each think starts from the root.
    fn think(&self, mind: &mut Blackboard, tick: u32) -> Status {
        let (children, goes_on) = match self {
            Node::Selector(children) => (children, Status::Failure),
            Node::Sequence(children) => (children, Status::Success),
            Node::Leaf(leaf) => return mind.think(*leaf, tick),
        };
        children.iter().map(|child| child.think(mind, tick)).find(|&status| status != goes_on).unwrap_or(goes_on)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Success,
    Failure,
    Running,
}

#[derive(Clone, Copy)]
struct Person {
    job: f32,
    mood: f32,
    pos: [f32; 3],
}

impl Person {
    fn random(random: &mut fastrand::Rng) -> Self {
        Self { job: random.f32(), mood: random.f32(), pos: [random.f32() * -100.0, 0.0, random.f32() * 100.0] }
    }
}

struct Npcc(KernelRunner);

impl Npcc {
    fn new(tree: &Node, folk: &[Person]) -> Self {
        let mut runner = KernelRunner::new(tree.behavior(), folk.iter().map(|person| person.pos));
        folk.iter().enumerate().for_each(|(npc, person)| runner.set_fact(npc, "job", person.job));
        Self(runner)
    }

    fn decide(&mut self, folk: &[Person]) -> Vec<Duration> {
        folk.iter().enumerate().for_each(|(npc, person)| self.0.set_fact(npc, "mood", person.mood));
        (0..RUN).map(|_| time(|| self.0.decide())).collect()
    }

    fn leaves(&self) -> Vec<Option<u32>> {
        self.0.paths().map(|labels| labels.first().map(|step| step.parse().unwrap())).collect()
    }
}

/// The tree is shared, so each NPC keeps its progress here.
struct Blackboard {
    person: Person,
    pace: f32,
    /// The running step, and the tick on which it ends.
    running: Option<(u32, u32)>,
    walk: Option<([f32; 2], f32)>,
    anim: Option<u32>,
}

struct Interpreter<'a> {
    tree: &'a Node,
    minds: Vec<Blackboard>,
}

impl<'a> Interpreter<'a> {
    fn new(tree: &'a Node, folk: &[Person]) -> Self {
        let blackboard = |&person| Blackboard { person, pace: 1.4, running: None, walk: None, anim: None };
        Self { tree, minds: folk.iter().map(blackboard).collect() }
    }

    fn decide(&mut self, folk: &[Person], ticks: std::ops::Range<u32>) -> Vec<Duration> {
        self.minds.iter_mut().zip(folk).for_each(|(mind, &person)| mind.person = person);
        ticks.map(|tick| time(|| self.minds.iter_mut().for_each(|mind| _ = self.tree.think(mind, tick)))).collect()
    }

    fn leaves(&self) -> Vec<Option<u32>> {
        self.minds.iter().map(|mind| mind.running.map(|(step, _)| step)).collect()
    }
}

impl Blackboard {
    fn think(&mut self, leaf: Leaf, tick: u32) -> Status {
        let passes = |condition| if condition { Status::Success } else { Status::Failure };
        let (step, ticks, walk) = match leaf {
            Leaf::JobBelow(bound) => return passes(self.person.job < bound),
            Leaf::MoodBelow(bound) => return passes(self.person.mood < bound),
            Leaf::Walk { step, .. } if self.running.is_some_and(|(running, _)| running == step + 1) => {
                return Status::Success;
            }
            Leaf::Walk { step, ticks, to } => (step, ticks, Some(to)),
            Leaf::Work { step, ticks } => (step, ticks, None),
        };
        let ends = self.running.filter(|&(running, _)| running == step).map_or(tick + ticks, |(_, ends)| ends);
        let [x, _, z] = self.person.pos;
        let is_done = tick >= ends || walk.is_some_and(|to| (to[0] - x).powi(2) + (to[1] - z).powi(2) <= 0.01);
        self.running = (!is_done).then_some((step, ends));
        self.walk = walk.filter(|_| !is_done).map(|to| (to, self.pace));
        self.anim = (!is_done && walk.is_none()).then_some(step);
        if is_done { Status::Success } else { Status::Running }
    }
}
