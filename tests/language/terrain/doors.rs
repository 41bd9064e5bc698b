//! Doors as walls and as things, and who may switch them.

use npcc_runtime::nav::{Blocks, DoorId};
use npcc_runtime::{Backend, Checkpoint, Event};

use super::{GATE, INSIDE, POLITE, goer, swings, walled};
use crate::support::{ORIGIN, Sim, assert_near, names, on_both_backends, wall};

const WATCHER: &str =
    "facts: { door: t.entity(), open: t.bool() }, queries: $ => ({ door: q.find(Door, { ask: true }) }),
    update: $ => ({ door: select(query.door.found, query.door, fact.door), open: fact.door.as(Door).open })";

#[test]
fn a_door_is_a_thing_that_takes_no_id_and_lasts_as_long_as_its_level() {
    on_both_backends(|sim| {
        sim.enter(walled(false));
        let (npc, door) = (sim.one(WATCHER), sim.door_entity(GATE).unwrap());
        sim.run(3);
        assert_eq!((npc.id(), sim.len(), sim.entity(npc, "door"), door.door()), (0, 1, Some(door), Some(GATE)));
        assert_eq!(sim.pos(door), [0.0, 0.0, 5.25]);
        assert!(sim.remove(door).unwrap_err().to_string().contains("is a door"));

        let (snapshot, mut checkpoint) = (sim.snapshot(), Checkpoint::default());
        sim.checkpoint(&mut checkpoint);
        for rolls_back in [false, true] {
            assert!(sim.set_door(GATE, true).unwrap());
            let events = sim.run(1);
            assert!(matches!(&events[..], [(_, Event::Door { by: None, name, open: true, .. })] if &**name == "gate"));
            assert!(sim.flag(npc, "open"));
            if rolls_back {
                sim.roll_back(&checkpoint).unwrap()
            } else {
                drop(sim.restore(&snapshot).unwrap())
            }
            assert_eq!((sim.run(1), sim.flag(npc, "open"), sim.entity(npc, "door")), (vec![], false, Some(door)));
        }

        sim.take_level();
        sim.tick();
        assert_eq!((sim.contains(door), sim.entity(npc, "door")), (false, None));
        sim.restore(&snapshot).unwrap();
        sim.tick();
        assert_eq!(sim.entity(npc, "door"), None);
    });
}

#[test]
fn it_stays_open_for_anyone_in_it_or_crossing_it_and_on_the_tick_that_it_is_opened() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(walled(false));
    assert!(sim.set_door(DoorId(2), true).unwrap_err().to_string().contains("no door with id 2"));
    assert!(sim.set_door(GATE, true).unwrap() && !sim.set_door(GATE, false).unwrap());
    let (player, stander) = (sim.player([0.9, 0.0, 5.7]), sim.one(""));
    sim.tick();
    assert!(!sim.set_door(GATE, false).unwrap());
    sim.remove(player).unwrap();
    sim.set_position(stander, [0.0, 0.0, 4.7]).unwrap();
    assert!(!sim.set_door(GATE, false).unwrap());
    sim.set_position(stander, [0.0, 0.0, 4.6]).unwrap();
    assert!(sim.set_door(GATE, false).unwrap());
    sim.remove(stander).unwrap();

    let ty = sim.define(&goer("door: { do: task.sequence([act.open(), act.wait(50), act.cross(3)]) }", ""));
    let npc = sim.send_to(ty, ORIGIN, INSIDE);
    sim.until(|sim| sim.is_open(GATE));
    sim.set_position(npc, [0.0, 0.0, 4.3]).unwrap();
    sim.tick();
    assert!(!sim.set_door(GATE, false).unwrap());
}

#[test]
fn switching_it_troubles_only_the_routes_that_it_concerns() {
    let mut sim = Sim::new(Backend::Native);
    let mut spec = walled(true);
    spec.doors[0].open = true;
    spec.boxes.push(wall(-8.0, -3.0, -7.0, 0.0));
    sim.enter(spec);
    let ty = sim.define(&goer("", ""));
    let through = sim.send_to(ty, [-3.0, 0.0, -3.0], INSIDE);
    sim.send_to(ty, [-9.0, 0.0, -1.0], [-6.0, 0.0, -1.0]);
    sim.send_to(ty, [4.0, 0.0, 2.0], [6.0, 0.0, 8.0]);
    sim.run(10);
    // With the least budget, one request is served on a tick, and so any second one shows in the queue.
    sim.set_route_budget(Some(1));
    let passes_at = |sim: &Sim| sim.route(through).iter().map(|point| point[0]).fold(0.0, f32::max);
    for (open, is_far) in [(false, true), (true, false)] {
        sim.set_door(GATE, open).unwrap();
        let waiting = sim.series(4, |sim| sim.waiting_for_routes());
        assert!(open || waiting.iter().all(|&count| count <= 1), "{waiting:?}");
        assert_eq!(passes_at(&sim) > 7.0, is_far);
    }
}

#[test]
fn of_two_who_cross_together_the_last_shuts_it() {
    on_both_backends(|sim| {
        sim.enter(walled(false));
        let ty = sim.define(&goer(POLITE, ""));
        let npcs = [(ORIGIN, INSIDE), ([0.0, 0.0, 11.0], ORIGIN)].map(|(from, goal)| sim.send_to(ty, from, goal));
        assert_eq!(swings(&sim.run(500)), [true, false]);
        assert_near(&npcs.map(|npc| sim.pos(npc)).concat(), &[INSIDE, ORIGIN].concat(), 0.15);
    });
}

#[test]
fn glass_is_a_wall_and_smoke_is_none_and_a_door_does_not_hide_itself() {
    for (blocks, is_wall) in [(Blocks::Movement, true), (Blocks::Sight, false)] {
        let mut sim = Sim::new(Backend::Native);
        sim.enter(walled(false));
        let npc = sim.one(
            "senses: { sight: { fov: 360 } }, queries: $ => ({
               door: q.find(Door, { filter: [q.seen(), q.reachable(9)], ask: true }),
               seen: q.find(Tag, { filter: [q.seen()], ask: true }),
               reached: q.find(Tag, { reach: 2, filter: [q.reachable(1)], ask: true }),
               any: q.find(Tag) }),
             otherwise: $ => act.attack(query.any, 3, 100, { keepCooldown: true, lineOfSight: true })",
        );
        let tag = sim.define_thing("traits: [Tag]");
        sim.place(tag, [0.0, 0.0, -1.5]);
        sim.add_box_blocking(wall(-10.0, -0.8, 10.0, -0.7), blocks).unwrap();
        assert_eq!(names(&sim.run(5)).is_empty(), is_wall);
        let found = ["door", "seen", "reached"].map(|query| sim.npc(npc).unwrap().answer(query).unwrap().is_some());
        assert_eq!(found, [true, is_wall, !is_wall]);
    }
}

#[test]
fn a_find_reaches_through_a_door_only_for_one_who_may_cross_it() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(walled(false));
    let find = "queries: $ => ({ tag: q.find(Tag, { filter: [q.reachable(20)], ask: true }) })";
    let (ty, tag) = (sim.define(&goer("door: { when: fact.key }", find)), sim.define_thing("traits: [Tag]"));
    let npcs = [(); 2].map(|()| sim.place(ty, ORIGIN));
    sim.set_fact(npcs[1], "key", false);
    sim.place(tag, [0.0, 0.0, 6.0]);
    sim.run(2);
    assert_eq!(npcs.map(|npc| sim.npc(npc).unwrap().answer("tag").unwrap().is_some()), [true, false]);
}
