//! Pairs of worlds that should cost about the same, though a simple runtime would find the second far harder.
//!
//! Times are means from the first tick on, with the host's edits, so that one slow tick shows.

use npcc_nav::Solid;
use npcc_runtime::{Behavior, World};

use crate::behaviors::from_fields;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};
use crate::stage::Stage;

const MANY: usize = 200_000;
const STEEPEST: f64 = 3.0;
const STROLL: &str = "otherwise: ({ me, act }) => act.wander(me.home, 4, 1.4)";

pub fn run(report: &mut Report) {
    on_open_ground(report);
    in_levels(report);
    with_edits(report);
}

fn on_open_ground(report: &mut Report) {
    let (guard, watcher) = (sentry("guard", "players"), sentry("watcher", "all"));
    let guards = |players| field(MANY).with(&guard, MANY).with_players(players);
    compare(report, "One NPC watches 200,000", 40, [guards(4), guards(4).with(&watcher, 1)]);

    let rival = sentry("rival", "players+others");
    let split = |types| (0..types).fold(field(10_000), |stage, _| stage.with(&rival, 10_000 / types));
    compare(report, "100 types that watch each other, against 2", 20, [2, 100].map(split));

    let piled = |behavior, count| [field(count), Stage::open(0.01)].map(|stage| stage.with(behavior, count));
    compare(report, "3,000 that watch each other, on one spot", 20, piled(&watcher, 3000));
    let crowd = "movement: { controller: { kind: 'crowd' } }, otherwise: ({ act }) => act.drive(2, { to: [0, 0, 0] })";
    compare(
        report,
        "A crowd of 30,000 on one spot",
        10,
        piled(&from_fields(&format!("name: 'crowd', {crowd}")), 30_000),
    );

    let talker = |share: usize| {
        let rule = format!("rule('say').when(me.id.lt({share})).do(act.custom('hello', me.id))");
        from_fields(&format!("name: 'talker', rules: ({{ me, act, rule }}) => [{rule}]"))
    };
    compare(
        report,
        "A backlog of 200,000 custom events",
        40,
        [64, MANY].map(|share| field(MANY).with(&talker(share), MANY)),
    );

    for players in [4, 100, 2000] {
        let mut pair = [guards(players), guards(players)];
        pair[1].world.set_awake_limit(Some(1000));
        let work = format!("1,000 awake of 200,000, with {} players", grouped(players));
        compare_edited(report, &work, 60, pair, |_| {}, 1.0);
    }
}

fn in_levels(report: &mut Report) {
    let sized = |step: f32| {
        let body =
            |index: u8| format!("name: 'body', movement: {{ height: {} }}, {STROLL}", 1.0 + f32::from(index) * step);
        (0..40).fold(Stage::rooms(256, 2), |stage, index| stage.with(&from_fields(&body(index)), 50))
    };
    compare(report, "40 heights of body, against one", 20, [0.0, 0.05].map(sized));

    let guard = sentry("guard", "players");
    let late = |stealth: bool| {
        let rule =
            format!("rule('go').when(me.ticksSince.gt(30)).do(act.moveTo([40, 0, 40], 2, {{ stealth: {stealth} }}))");
        let mut stage = Stage::rooms(1024, 2).with_lights(1).with(&guard, 5000);
        stage.spawn(&from_fields(&format!("name: 'late', rules: ({{ me, act, rule }}) => [{rule}]")), 1, |_| {
            [8.0, 0.0, 8.0]
        });
        stage
    };
    compare(report, "A first stealthy move, in a level of 1,024 m", 40, [false, true].map(late));

    let flanking = |side: usize| {
        let middle = format!("point({0}, 0, {0})", side / 2);
        let query = format!("center: {middle}, gen: q.ring(4, 16), filter: [q.clear()], score: [q.path()]");
        let flanker = format!(
            "name: 'flanker', queries: ({{ point }}) => ({{ spot: {{ {query} }} }}),
             rules: ({{ query, act, rule }}) => [rule('flank').when(true).do(act.moveTo(query.spot, 3))]"
        );
        Stage::forest(side).with(&from_fields(&flanker), 64)
    };
    compare(report, "Queries scored by route, in a forest of 1,024 m against 128", 10, [128, 1024].map(flanking));
}

fn with_edits(report: &mut Report) {
    let travelling = |mut stage: Stage, count, stealth: bool| {
        let go = format!("({{ prop, act }}) => act.moveTo(prop.goal, 3, {{ stealth: {stealth} }})");
        let traveller = from_fields(&format!("name: 'traveller', props: {{ goal: t.place() }}, otherwise: {go}"));
        for npc in stage.spawn(&traveller, count, Stage::place) {
            let goal = stage.place();
            stage.set(npc, "goal", goal);
        }
        stage
    };
    let mut barricade = None;
    let block = |world: &mut World| match barricade {
        _ if !world.next_tick().is_multiple_of(60) => {}
        None => barricade = world.add_box(Solid { min: [256.0, 0.0, 263.0], max: [257.0, 3.0, 265.0] }).ok(),
        Some(_) => world.remove_box(barricade.take().unwrap()).unwrap(),
    };
    let stages = [(); 2].map(|()| travelling(Stage::rooms(512, 2), 5000, false));
    compare_edited(
        report,
        "A doorway blocked or cleared each second, among 5,000 routes",
        1800,
        stages,
        block,
        STEEPEST,
    );

    let flicker = |world: &mut World| {
        let (light, was) = world.level().unwrap().lights().map(|(id, light)| (id, light.lit)).next().unwrap();
        if world.next_tick().is_multiple_of(6) {
            world.set_lit(light, !was).unwrap();
        }
    };
    let stages = [(); 2].map(|()| travelling(Stage::rooms(256, 2).with_lights(100), 500, true));
    compare_edited(report, "One light of 100 flickers, among 500 stealthy routes", 1200, stages, flicker, STEEPEST);
}

fn compare(report: &mut Report, work: &str, ticks: usize, stages: [Stage; 2]) {
    compare_edited(report, work, ticks, stages, |_| {}, STEEPEST);
}

/// `edit` comes before each tick of the second world.
fn compare_edited(
    report: &mut Report,
    work: &str,
    ticks: usize,
    stages: [Stage; 2],
    mut edit: impl FnMut(&mut World),
    most: f64,
) {
    let [mut easy, mut hard] = stages.map(|stage| stage.world);
    let mut edited = || {
        time(|| {
            edit(&mut hard);
            hard.tick();
        })
    };
    let times = in_turns(ticks / 10, 10, [&mut || time(|| easy.tick()), &mut edited]);
    let [easy, hard] = times.map(|times| times.mean() / 1e6);
    report.ratio(work, &format!("{hard:.3} ms; {easy:.3} ms"), hard / easy, Target::AtMost(most));
}

/// Strolls, and faces whom it sees.
fn sentry(name: &str, targets: &str) -> Behavior {
    from_fields(&format!(
        "name: '{name}', senses: {{ sight: {{ range: 12, fov: 110 }}, targets: '{targets}' }}, {STROLL},
         rules: ({{ sensed, act, rule }}) => [rule('stare').when(sensed.seen).do(act.face(sensed.target))]"
    ))
}

/// Open ground with 10 m² for each of so many.
fn field(count: usize) -> Stage {
    Stage::open((count as f32 * 10.0).sqrt())
}
