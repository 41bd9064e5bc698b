//! Well-typed programs from a grammar. In a form, a word in angle brackets is replaced by one of its forms.

use fastrand::Rng;

use crate::support::{module, thing_module};

/// By word: the forms that need no depth, and those that do.
fn forms(word: &str) -> (&'static str, &'static str) {
    match word {
        "literal" => ("0 | 1 | 2 | 3 | 5 | 0.5 | -1.5 | 1e30", ""),
        "ticks" => ("1 | 2 | 3 | 6", ""),
        "span" => ("<ticks>", "<ticks> | <num>"),
        "any" => ("<literal> | <num>", "<literal> | <num> | <num>"),
        "num" => (
            "fact.n | fact.m | fact.i | fact.heat | fact.total | fact.alarm | prop.k | prop.k | prop.route.len | random() | \
             me.yaw | me.id | me.role | me.ticksSince | sensed.targetDist | sensed.awareness | sensed.heardCount | \
             sensed.seenCount | memory.lastSeenAgo | event.damage | group.size | group.rank | schedule.hour | \
             query.near.age | fact.left | prop.rank | query.job.place | event.sum(Chop).amount | \
             sensed.noiseDist | sensed.nearestDist | sensed.mostAwareLevel | sensed.targetRelation | memory.lastNoiseAgo | \
             me.faction | group.seeing | group.hostileDist | fact.hp | query.tree.age | \
             event.of(Chop).amount | prop.k.mul(1e30).mul(1e30) | prop.k.neg().sqrt()",
            "<num>.add(<any>) | <num>.sub(<any>) | <num>.mul(<any>) | <num>.div(<any>) | <num>.mod(<any>) | \
             <num>.min(<any>) | max(<any>, <num>) | <num>.clamp(<any>, <any>) | <num>.neg() | <num>.abs() | \
             <num>.sqrt() | <num>.floor() | <num>.sin() | <num>.cos() | atan2(<any>, <any>) | \
             lerp(<any>, <any>, <num>) | smoothstep(<any>, <any>, <num>) | select(<bool>, <any>, <num>) | \
             <point>.x | <point>.y | <point>.distTo(<point>) | <point>.distXZ(<point>) | relation(<entity>) | \
             sensed.seenAt(<any>).dist | <entity>.as(Job).left | <entity>.as(Health).hp | <entity>.yaw | <entity>.light | \
             <entity>.claims('work')",
        ),
        "bool" => (
            "fact.on | fact.open | fact.mood.is('b') | random().lt(0.3) | sensed.seen | sensed.heard | sensed.blocked | \
             sensed.heardKind.is('alarm') | sensed.state.isNot('unaware') | memory.has | event.damaged | \
             event.signal('help') | me.arrived | me.unreachable | me.doing('moveTo') | me.doingIn('upper', 'attack') | \
             group.order.is('left') | schedule.now.is('day') | query.near.found | query.far.pending | \
             query.job.available | query.mate.found | me.inArea('mud') | event.got(Spotted) | event.of(Spotted).level.is('low') | \
             prop.brave | prop.trade.is('smith') | query.gate.found | query.tree.available | sensed.hostile | sensed.friendly | \
             sensed.suspicious | sensed.alerted | memory.lastNoiseKind.is('alarm') | event.talked | event.witnessed",
            "<bool>.and(<bool>) | <bool>.or(<bool>) | <bool>.not() | <bool>.eq(<bool>) | <num>.lt(<any>) | \
             <num>.le(<any>) | <num>.gt(<any>) | <num>.ge(<any>) | <num>.eq(<any>) | <num>.ne(<any>) | \
             <entity>.isSome() | <entity>.is(<entity>) | isHostile(<entity>) | select(<bool>, <bool>, <bool>) | \
             <entity>.has(Job) | <entity>.as(Job).kind.is('cook') | <entity>.as(Door).open",
        ),
        "point" => (
            "fact.spot | prop.post | me.pos | me.home | me.vel | sensed.targetPos | sensed.noisePos | \
             memory.lastSeenPos | group.centroid | schedule.at | query.near | query.far | event.of(Spotted).at | \
             memory.lastNoisePos | group.hostilePos | event.signalPos('help') | event.witnessedPos",
            "point(<any>, <any>, <any>) | <point>.offset(<any>, 0, <any>) | <point>.add(<point>) | <point>.sub(<point>) | \
             <point>.scale(<any>) | prop.route.at(<any>) | <entity>.pos | <entity>.vel | <entity>.as(Job).spot | select(<bool>, <point>, <point>)",
        ),
        "entity" => (
            "fact.who | sensed.target | sensed.target | sensed.mostAware | event.damagedBy | query.job | query.mate | \
             me.entity | me.claimedBy('chat') | event.from(Chop) | event.of(Spotted).who | prop.friend | query.tree | \
             query.gate | sensed.nearest | event.talkedBy | event.witnessedWho",
            "fact.who | sensed.target | select(<bool>, <entity>, none) | sensed.seenAt(<any>).entity | <entity>.as(Job).owner",
        ),
        "target" => ("<point> | <entity> | query.near", ""),
        "own" => (
            "n: <any> | m: <any> | i: <any> | on: <bool> | mood: 'b' | who: <entity> | spot: <point> | left: <any> | owner: <entity>",
            "",
        ),
        "sets" => (
            "{} | { <own> } | { <own>, heat: <any> } | { <own>, total: merge.add(<any>) } | { alarm: merge.max(<any>), open: <bool> }",
            "",
        ),
        "aim" => ("act.face(<target>) | act.face(<target>) | act.idle()", ""),
        "upper" => (
            "act.attack(<entity>, 30, <span>) | act.attack(<entity>, <any>, 2) | act.playAnim('wave') | \
             act.playAnim(<num>) | act.custom('up', <any>) | \
             act.attack(<entity>, 30, <span>, { keepCooldown: true, send: [Chop, { amount: <any> }] }) | \
             act.attack(<entity>, 9, 2, { lineOfSight: true, send: [Spotted, { at: <point>, who: <entity> }] }) | \
             act.open(query.gate) | act.shut(<entity>)",
            "",
        ),
        "voice" => (
            "act.emitNoise(<any>, 'alarm') | act.custom('say') | act.signal('help', { to: 'group', radius: <any> }) | \
             act.send(Chop, { amount: <any> }, { to: <entity> }) | \
             act.send(Spotted, { who: <entity>, sure: <bool>, level: 'low' }, { to: 'faction', radius: 4 }) | \
             act.send(Chop, {}, { to: 'group' }) | act.send(Spotted, { at: <point> }, { to: 'all', radius: 3 })",
            "",
        ),
        "move" => (
            "act.moveTo(<target>, <any>) | act.moveTo(<target>, 3, { stealth: true }) | act.fleeFrom(<target>, <any>, 3) | \
             act.fleeFrom(<target>, 6, <any>, { route: true }) | act.wander(<point>, <any>, 2) | act.wait(<span>) | \
             act.patrol(prop.route, fact.i, <any>) | act.patrol(prop.route, fact.i, 3, { pause: <span> }) | \
             act.drive(<any>, { route: prop.route, index: fact.i }) | act.findPoint.randomAround(<point>, <any>, fact.spot) | \
             act.findPoint.nextWaypoint(prop.route, fact.i, fact.spot) | act.findPoint.fromQuery(query.near, fact.spot) | \
             <aim> | <upper> | <voice>",
            "",
        ),
        "task" => (
            "task.set(<sets>) | task.check(<bool>) | task.forget() | act.idle().for(<span>) | act.host('job', { size: <any>, who: <entity> }) | \
             act.moveTo(<target>, 3).within(<any>).slot('move') | <move>.slot('move').named('leaf') | <move>.slot('move') | \
             <aim>.slot('aim') | <upper>.slot('upper')",
            "task.sequence([task.check(<bool>), <task>, <task>]) | task.sequence([<task>, <task>], { restart: true }) | \
             task.selector([<task>, <task>]).named('either') | task.parallel([<task>, <task>], { policy: 'all' }) | \
             task.parallel([<task>, <task>], { policy: 'any' }) | task.invert(<task>) | task.succeed(<task>) | \
             task.using(query.job, <task>) | task.using(query.mate, <task>) | task.using(query.near, <task>) | \
             task.using(query.tree, <task>) | \
             task.load({ root: { type: 'parallel', children: [{ type: 'wait', seconds: 0.05 }, { type: 'action', name: 'go' }] } }, \
               { actions: { go: <task> } }) | \
             task.repeat(<span>, <task>) | task.cooldown(<span>, <task>) | task.timeout(<span>, <task>) | \
             task.machine({ initial: 'a', states: { a: { do: <task>, to: [{ push: 'b', when: <bool> }, { state: 'b', on: 'go' }] }, \
               b: { enter: { <own> }, do: <task>, to: [{ pop: true, done: true }, { end: 'failure', when: <bool> }] } } }) | \
             task.utility([{ name: 'a', score: <any>, do: <task> }, { name: 'b', score: <any>, do: <task> }], { commit: 2, momentum: 0.5, retry: 3 }) | \
             task.plan({ state: { a: <bool>, b: <bool> }, goals: [{ name: 'g', score: <any>, wants: { b: true } }], actions: [ \
               { name: 'a', gives: { a: true }, do: <task> }, { name: 'c', gives: { b: true }, retry: <ticks>, do: <task> }, { name: 'b', needs: { a: true }, gives: { b: true }, do: <task> }] })",
        ),
        "passing" => (
            "act.cross(<any>) | act.cross(6) | act.open() | act.shut() | act.open(<entity>) | act.wait(<span>) | task.set(<sets>) | \
             task.check(<bool>) | act.host('job', { size: crossing.from.x, who: crossing.door }) | act.face(crossing.to)",
            "task.sequence([<passing>, <passing>, <passing>]) | task.selector([<passing>, <passing>]) | task.timeout(<span>, <passing>)",
        ),
        "timing" => (
            ".priority(0) | .priority(1) | .hold(<ticks>) | .hold(4).priority(-1) | .cooldown(<ticks>) | .hold(3).cooldown(5) | .asks(query.far) | \
             .asks(query.job)",
            "",
        ),
        "deed" => (
            ".do(<move>, <sets>) | .do(<move>, <sets>) | .do(<move>) | .do(<aim>, <sets>).slot('aim') | .do(<upper>, <sets>).slot('upper') | \
             .do(<voice>, <sets>).slot('voice') | .do(task.succeed(<task>), <sets>) | .do(task.succeed(<task>)).untilDone() | \
             .do(task.succeed(<task>)).resumable() | .do(task.succeed(<task>), <sets>).slot('voice')",
            "",
        ),
        "boss" => (
            "...boss({ phases: [{ name: 'a', when: <bool>, timeline: [step('x', <ticks>, <move>, <sets>), step('y', <ticks>, <move>)] }, \
             { name: 'b', when: <bool>, timeline: [step('x', <ticks>, <move>), step('y', <ticks>, task.succeed(<task>), <sets>)] }] }),",
            "",
        ),
        "perception" => (
            "seenMax: 2, maxRays: 2, targets: 'all' | seenMax: 3, targets: 'all', only: 'hostile', events: true | \
             seenMax: 1, awareness: { angleBias: 0.5, suspiciousExit: 0.1, sightRate: 0.4 } | \
             seenMax: 2, awareness: { sightRate: <setting>, hearBump: <setting>, decay: <setting> }",
            "",
        ),
        "setting" => (
            "0.5 | prop.k | fact.m.add(3) | select(fact.on, 9, 0.25) | fact.n.mul(prop.rank) | fact.alarm.add(fact.total)",
            "",
        ),
        "sight" => (
            "range: 6, fov: 200 | range: 6, fov: 200 | maxRange: 8, range: <setting>, fov: fact.m.mul(40), minLight: <setting> | \
             cones: [{ fov: 60, range: 9, gain: 0.5 }, { fov: 300, range: 4, pitch: -20, verticalFov: 60 }] | \
             maxRange: 7, closeRange: <setting>, cones: [{ fov: 90, range: <setting> }, { range: 5, gain: <setting> }]",
            "",
        ),
        "hearing" => ("scale: 0.5 | wallLoss: 0.6 | scale: <setting>, wallLoss: 0.3", ""),
        "body" => (
            "drag: 20 | drag: 5 | avoid: true | avoid: true, drag: 60 | radius: 0.6, avoid: { mass: 4 } | fly: 3 | \
             fly: 2, avoid: true | fly: 1, avoid: { layer: 'ground' }",
            "",
        ),
        "bystander" => (
            "movement: { <body> }, otherwise: $ => act.wander(me.home, 4, 3) | \
             movement: { fixed: true, avoid: true }, otherwise: $ => act.face(event.from(Chop)) | \
             movement: { <body>, controller: { kind: 'crowd' } }, otherwise: $ => act.drive(3, { to: point(0, 0, 0) }) | \
             movement: { <body>, controller: { kind: 'flock' } }, otherwise: $ => act.drive(3, { to: me.home })",
            "",
        ),
        // The next three read only what a thing can.
        "amount" => (
            "fact.hp | fact.left | prop.k | me.id | random() | event.sum(Chop).amount | event.damage | <other>.as(Health).hp | \
             <other>.claims('work')",
            "<amount>.add(<literal>) | <amount>.sub(<amount>) | select(me.inArea('mud'), <amount>, <literal>)",
        ),
        "other" => ("fact.owner | me.entity | me.claimedBy('work') | event.from(Chop) | event.of(Spotted).who", ""),
        "at" => ("me.pos | fact.owner.pos | <other>.pos.offset(<amount>, 0, 1) | me.home.offset(0, <amount>, 0)", ""),
        "generator" => (
            "q.ring(4, 3) | q.around(1, 5, 6) | q.grid(3, 3) | q.arc({ from: 30, to: 90, r0: 3, r1: 5, count: 4, mirror: true })",
            "",
        ),
        "filter" => {
            ("q.range(3, 9, 'target') | q.clear() | q.reachable(5) | q.visible('self') | q.hidden('target')", "")
        }
        "weight" => (
            "e.as(Job).left | e.pos.distXZ(me.pos) | e.pos.y | e.claims('work') | e.yaw | e.light | relation(e) | random() | \
             fact.n | prop.k | me.ticksSince | fact.total | fact.alarm | schedule.hour | fact.who.as(Job).pay",
            "<weight>.add(<weight>) | <weight>.mul(<weight>) | <weight>.sub(<literal>) | select(e.has(Health), <weight>, <literal>)",
        ),
        "find" => (
            "within: 5 | score: e => <weight> | within: 9, score: e => <weight>, maxAge: <ticks> | filter: [q.seen()], tries: 3 | \
             filter: [q.reachable(6)], score: e => <weight> | center: fact.spot, ask: fact.on | \
             filter: [q.reachable(9), q.seen()], reach: 0.5, ask: true",
            "",
        ),
        "score" => ("q.near() | q.far() | q.dist('target', 2) | q.path() | q.jitter()", ""),
        _ => panic!("no such word: {word}"),
    }
}

const TYPE: &str = "
    traits: [Job, Health],
    facts: {
      n: t.num(), m: t.num(1, { min: -4, max: 9 }), i: t.int(), heat: t.num(0, { perSecond: 7 }), on: t.bool(), mood: t.enum(['a', 'b']),
      who: t.entity(), spot: t.point(), total: t.world(t.int()), open: t.world(t.bool()), alarm: t.faction(t.num()),
      doomed: t.bool(), ...bossFacts(['a', 'b']),
    },
    props: { k: t.num(1), post: t.place([3, 0, 3]), route: t.route(), rank: t.int(2), brave: t.bool(true),
      trade: t.enum(['cook', 'smith']), friend: t.entity() },
    senses: $ => ({ sight: { <sight> }, hearing: { <hearing> }, wallAhead: 0.5, memory: { forget: 9 }, <perception> }),
    movement: { <body>, speed: 9, accel: 60, controller: { kind: 'follow-path' }, anims: { idle: 'stand', walk: 'walk' },
      areas: { mud: { cost: 3, speed: 0.5 }, road: { cost: 0.7, speed: 2 }, pit: false } },
    anims: ['one', 'two'], maxWrites: 12, hostActions: { job: { size: t.num(), who: t.entity() } },
    factions: { names: ['red', 'blue'], player: 'blue', relations: [{ a: 'red', b: 'blue', v: -1 }] },
    schedule: { dayTicks: 24, entries: [{ from: 6, state: 'day', at: 'post' }, { from: 18, state: 'night' }] },
    group: ({ group, fact }) => ({ orders: ['idle', 'left', 'right'], rules: [
      { name: 'alarmed', when: fact.alarm.gt(<literal>).and(fact.open), orders: ['right'] },
      { name: 'engage', when: group.seeing.gt(<ticks>), orders: ['left', 'right'], hold: <ticks> },
    ] }),
    queries: $ => ({
      near: { center: me.pos.offset(fact.n, 0, fact.m), gen: q.ring(2, 3), maxAge: <ticks> },
      far: { from: fact.spot, gen: <generator>, filter: [<filter>, q.unreserved()], score: [<score>],
        reserve: { radius: 1, ttl: 9 }, retry: <ticks>, ask: fact.m.gt(<ticks>) },
      job: q.find(Job, { <find>, where: e => <weight>.ge(<literal>), claim: { name: 'work', capacity: e => <weight> }, retry: <ticks> }),
      mate: q.find(Job, { <find>, claim: { name: 'chat', both: true }, retry: <ticks> }),
      tree: q.find(Tag, { <find>, claim: { name: 'work', capacity: 2 }, retry: <ticks> }),
      gate: q.find(Door, { <find>, retry: <ticks> }),
    }),
    update: $ => ({ <own> }),
    gone: $ => fact.doomed.and(<bool>),
    otherwise: $ => otherwise(<move>, <sets>),";

const CROSSINGS: &str = "
    crossings: $ => ({
      door: { when: fact.on.not().or(<bool>), do: task.sequence([<passing>, act.open(), act.cross(9), <passing>]) },
      hatch: {},
      vault: { cost: 1, when: <bool>, do: <passing> },
    }),";

const THING: &str = "
    traits: [Job, Health, Tag], facts: { left: t.num(3, { perSecond: -6 }) }, props: { k: t.num(1) },
    update: $ => ({ left: fact.left.sub(event.sum(Chop).amount), pay: <amount>, owner: <other> })";

/// The modules of the types that share a world with a generated one.
pub struct Company {
    /// An NPC with a body of its own kind.
    pub bystander: String,
    /// A thing that moves and wears out.
    pub thing: String,
    /// A thing that gives a player its facts.
    pub hero: String,
}

pub fn company(seed: u64) -> Company {
    let random = &mut Rng::with_seed(!seed);
    let mut expanded = |form: String| expand(random, &form, 2, "");
    Company {
        bystander: module(&expanded("name: 'bystander', traits: [Health], <bystander>".to_owned())),
        thing: thing_module(&expanded(format!("{THING}, at: $ => <at>, gone: $ => fact.left.le(0)"))),
        hero: thing_module(&expanded(format!("name: 'hero', {THING}"))),
    }
}

/// The fields of an NPC type; see [`module`].
pub fn fields(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let count = if seed % 6 == 5 { 40 } else { random.usize(3..10) };
    let rules: String =
        (0..count).map(|index| format!("rule('r{index}').when(<bool>.and(<bool>))<deed><timing>,\n")).collect();
    // A type with a boss ignores `thinkEvery`, so most have none.
    let boss = if seed % 5 == 3 { "<boss>" } else { "" };
    let crossings = if seed % 2 == 1 { CROSSINGS } else { "" };
    expand(random, &format!("{TYPE}\nrules: $ => [\n{rules}{boss}],{crossings}"), 3, "")
}

/// Depth is counted afresh for the expressions of a task.
fn expand(random: &mut Rng, form: &str, depth: u32, within: &str) -> String {
    let mut pieces = form.split('<');
    let mut text = pieces.next().unwrap().to_owned();
    for (word, rest) in pieces.map(|piece| piece.split_once('>').unwrap()) {
        let depth = if within == "task" && word != "task" { 2 } else { depth };
        let (shallow, deep) = forms(word);
        let goes_deeper = !deep.is_empty() && depth > 0 && random.u8(..3) > 0;
        let choices: Vec<&str> = if goes_deeper { deep } else { shallow }.split(" | ").collect();
        let chosen = choices[random.usize(..choices.len())];
        text += &expand(random, chosen, depth - u32::from(goes_deeper), word);
        text += rest;
    }
    text
}
