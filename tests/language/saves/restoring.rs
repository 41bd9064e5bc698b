//! Restoring into a world that is not quite the one that was saved.

use npcc_runtime::nav::Solid;
use npcc_runtime::{Backend, Checkpoint, Error, Event, Message, Snapshot};

use super::sentences;
use crate::support::{ORIGIN, Sim, gap, on_both_backends, wall, yard};

const CAT: &str = r#"name: "cat", facts: { lives: t.int(9), prey: t.entity() }"#;
const MOUSE: &str = r#"name: "mouse", hostActions: { gnaw: {} }, otherwise: $ => act.host("gnaw", {})"#;
const COUNTER: &str =
    "facts: { count: t.int() }, props: { pace: t.num(1) }, update: $ => ({ count: fact.count.add(1) }),
    otherwise: $ => act.moveTo(point(50, 0, 0), prop.pace)";

#[test]
fn types_are_matched_by_name_when_reordered_added_or_gone() {
    on_both_backends(|sim| {
        let (mouse, cat) = (sim.one(MOUSE), sim.one(CAT));
        sim.set_fact(cat, "lives", 4.0);
        sim.set_fact(cat, "prey", mouse);
        sim.run(3);
        let snapshot = sim.snapshot();
        assert!(snapshot.type_names().eq(["mouse", "cat"]));

        *sim = Sim::new(sim.backend);
        let cats = sim.define(CAT);
        sim.one(r#"name: "dog""#);
        let restored = sim.restore(&snapshot).unwrap();
        assert_eq!(sentences(&restored.losses), ["type mouse: the type is gone, so its NPCs were removed (1 NPC)"]);
        let events = sim.run(2);
        assert!(matches!(&events[..], [(3, Event::ActionCancel { by, .. })] if *by == mouse), "{events:?}");
        assert_eq!(
            (sim.len(), sim.type_of(cat), sim.number(cat, "lives"), sim.entity(cat, "prey")),
            (1, cats, 4.0, None)
        );
        let kitten = sim.place(cats, ORIGIN);
        assert!(kitten.id() == 2 && !sim.contains(mouse));
    });
}

#[test]
fn a_signal_to_a_group_reaches_it_though_its_type_has_moved() {
    let wolf = r#"name: "wolf", facts: { leader: t.bool(), called: t.bool() }, group: () => ({ orders: ["hunt"], rules: [] }),
        update: $ => ({ called: event.signal("howl") }), rules: $ => [rule("howl").when(fact.leader).do(act.signal("howl", { to: "group" }))]"#;
    on_both_backends(|sim| {
        let wolves = sim.define(wolf);
        let (leader, follower) = (sim.place(wolves, ORIGIN), sim.place(wolves, ORIGIN));
        sim.set_fact(leader, "leader", true);
        sim.run(1);
        let snapshot = sim.snapshot();
        *sim = Sim::new(sim.backend);
        sim.define(CAT);
        sim.define(wolf);
        sim.restore(&snapshot).unwrap();
        sim.run(1);
        assert!(sim.flag(follower, "called"));
    });
}

#[test]
fn a_restore_returns_the_host_actions_that_it_voided_and_those_now_open() {
    on_both_backends(|sim| {
        let mice = sim.define(MOUSE);
        let [answered, _, removed] = [(); 3].map(|()| sim.place(mice, ORIGIN));
        sim.run(1);
        let (snapshot, open) = (sim.snapshot(), sim.open_actions());
        sim.send(Message::Finish { token: open[0].token, ok: true });
        sim.run(3);
        sim.remove(removed).unwrap();
        let later = sim.open_actions()[0].clone();
        assert!(later.npc == answered && later.token != open[0].token);

        let restored = sim.restore(&snapshot).unwrap();
        assert_eq!((restored.voided, restored.open), (vec![later], open));
        assert_eq!(sim.run(3), []);
    });
}

fn walled(wall: Solid) -> Sim {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(yard(&[wall]));
    sim.define("otherwise: $ => act.moveTo(point(0, 0, 8), 3)");
    sim
}

#[test]
fn a_save_opens_on_a_changed_level_with_its_edits_and_without_its_routes() {
    let mut before = walled(wall(-20.0, 3.0, 3.0, 4.0));
    let ty = before.types().next().unwrap();
    let (npc, shed) = (before.place(ty, ORIGIN), Solid { min: [10.0, 0.0, -10.0], max: [12.0, 2.0, -8.0] });
    let shed_id = before.add_box(shed).unwrap();
    before.run(10);
    assert!(before.route(npc)[0][0] > 2.0);

    let mut after = walled(wall(-3.0, 3.0, 20.0, 4.0));
    let restored = after.restore(&before.snapshot()).unwrap();
    assert_eq!(sentences(&restored.losses), ["the level has changed since the snapshot, so routes were dropped"]);
    assert!(after.route(npc).is_empty());
    assert!(after.level().unwrap().boxes().any(|found| found == (shed_id, &shed)));
    after.run(400);
    assert!(gap(after.pos(npc), [0.0, 0.0, 8.0]) < 0.15, "{:?}", after.pos(npc));

    let mut open_ground = Sim::new(Backend::Native);
    open_ground.define("otherwise: $ => act.moveTo(point(0, 0, 8), 3)");
    assert_eq!(open_ground.restore(&before.snapshot()).unwrap().losses, restored.losses);
    open_ground.run(240);
    assert!(gap(open_ground.pos(npc), [0.0, 0.0, 8.0]) < 0.15);
}

#[test]
fn a_reload_keeps_routes_unless_the_body_changes() {
    let mut sim = walled(wall(-20.0, 3.0, 3.0, 4.0));
    let ty = sim.types().next().unwrap();
    let npc = sim.place(ty, ORIGIN);
    sim.run(10);
    for (radius, keeps_route) in [(0.35, true), (1.5, false)] {
        let edited = format!("movement: {{ radius: {radius} }}, otherwise: $ => act.moveTo(point(0, 0, 8), 2)");
        sim.redefine(ty, &edited);
        assert_eq!(!sim.route(npc).is_empty(), keeps_route);
    }
    sim.run(3);
    assert!(sim.route(npc)[0][0] >= 4.4, "{:?}", sim.route(npc));
}

#[test]
fn a_snapshot_with_no_npc_section_restores_them_as_freshly_loaded() {
    on_both_backends(|sim| {
        let npc = sim.one(COUNTER);
        sim.set_prop(npc, "pace", 2.0);
        sim.set_yaw(npc, std::f32::consts::FRAC_PI_2).unwrap();
        let first = sim.series(20, |sim| (sim.next_tick(), sim.pos(npc), sim.number(npc, "count")));
        sim.restore(&Snapshot::from_bytes(Snapshot::empty().into_bytes()).unwrap()).unwrap();
        assert_eq!(sim.npc(npc).unwrap().log(), []);
        assert_eq!(sim.series(20, |sim| (sim.next_tick(), sim.pos(npc), sim.number(npc, "count"))), first);
    });
}

#[test]
fn a_file_is_replaced_whole_and_carries_the_hosts_data() {
    let (mut sim, folder) = (Sim::new(Backend::Native), tempfile::tempdir().unwrap());
    let path = folder.path().join("saves/première partie.snap");
    sim.one(COUNTER);
    for data in ["chapter 1", "chapter 2"] {
        sim.run(2);
        sim.snapshot_with(data.as_bytes()).write(&path).unwrap();
    }
    let read = Snapshot::read(&path).unwrap();
    assert_eq!((read.next_tick(), read.host_data()), (4, &b"chapter 2"[..]));
    assert_eq!(folder.path().join("saves").read_dir().unwrap().count(), 1);
    assert!(matches!(read.write(path.join("below a file")), Err(Error::Io { .. })));
    assert!(matches!(Snapshot::read(folder.path().join("missing")), Err(Error::Io { .. })));
}

#[test]
fn rolling_back_keeps_a_reload_and_empties_a_later_type() {
    on_both_backends(|sim| {
        let (npc, mut checkpoint) = (sim.one(COUNTER), Checkpoint::default());
        assert!(matches!(sim.roll_back(&checkpoint), Err(Error::Snapshot(_))));
        sim.run(5);
        sim.checkpoint(&mut checkpoint);
        sim.run(5);
        let (ty, edited) =
            (sim.type_of(npc), COUNTER.replace("add(1)", "add(100)").replace("facts: {", "facts: { new: t.point(),"));
        sim.redefine(ty, &edited);
        let cat = sim.one(CAT);
        sim.roll_back(&checkpoint).unwrap();
        sim.run(1);
        assert_eq!((sim.next_tick(), sim.number(npc, "count"), sim.contains(cat), sim.len()), (6, 105.0, false, 1));
        assert!(matches!(Sim::new(sim.backend).roll_back(&checkpoint), Err(Error::Snapshot(_))));
    });
}

#[test]
fn the_first_difference_names_the_npc_and_the_field_or_a_path_in_the_world() {
    let sim = &mut Sim::new(Backend::Native);
    let cats = sim.define(CAT);
    let ([first, second, third], player) = ([(); 3].map(|()| sim.place(cats, ORIGIN)), sim.player(ORIGIN));
    let base = sim.snapshot();
    let difference = |sim: &Sim| {
        base.first_difference(&sim.snapshot())
            .unwrap()
            .map(|found| (found.npc.map(|npc| npc.0), found.field, found.values))
    };
    let expected = |npc, field: &str, values: [&str; 2]| Some((npc, field.to_owned(), values.map(str::to_owned)));
    assert_eq!(difference(sim), None);
    sim.set_position(player, [0.0, 0.0, 0.1]).unwrap();
    assert_eq!(difference(sim), expected(None, "roster.players[0].pos[2]", ["0", "0.1"]));
    sim.remove(third).unwrap();
    assert_eq!(difference(sim), expected(Some(third), "presence", ["present", "absent"]));
    sim.set_fact(second, "prey", player);
    assert_eq!(difference(sim), expected(Some(second), "fact.prey", ["none", "entity 3"]));
    sim.set_position(first, [1.5, 0.0, 0.0]).unwrap();
    assert_eq!(difference(sim), expected(Some(first), "pos.x", ["0", "1.5"]));
    sim.run(1);
    assert_eq!(difference(sim), expected(None, "tick", ["0", "1"]));
}

#[test]
fn names_that_look_like_others_are_still_told_apart() {
    let fields = r#"facts: { spot: t.point(), "spot.x": t.num(), n: t.int() }, props: { "a.len": t.num(7), a: t.route([[1, 0, 0]]) },
        update: $ => ({ n: fact.n.add(1), spot: point(fact.n, prop["a.len"], prop.a.len), "spot.x": fact.n.neg() }),
        rules: $ => [rule("otherwise").when(fact.n.mod(7).lt(2)).do(task.sequence([act.wait(1), act.wait(3)])).cooldown(3)],
        otherwise: $ => task.sequence([act.wait(1), act.wait(2)])"#;
    on_both_backends(|sim| {
        sim.one(fields);
        for _ in 0..12 {
            sim.tick();
            let hash = sim.hash();
            assert_eq!(sim.world.restore(&sim.world.snapshot()).unwrap().losses, []);
            assert_eq!(sim.hash(), hash);
        }
    });
}
