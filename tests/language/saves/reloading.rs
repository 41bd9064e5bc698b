//! Reloading as a designer lives it: run, edit, reload, look. A restore into the edited type must agree.

use npcc_runtime::{Backend, Entity, Error, Event, Message, Slot, Value};

use super::sentences;
use crate::support::{Sim, compile, module, on_both_backends};

const NOTHING: [&str; 0] = [];

/// Reloads the type of the only NPCs there are, and returns what was lost.
#[track_caller]
fn edit(sim: &mut Sim, fields: &str) -> Vec<String> {
    let (behavior, snapshot) = (compile(&module(fields), sim.backend), sim.snapshot());
    let (ty, had_host_actions) = (sim.types().next().unwrap(), !sim.open_actions().is_empty());
    let losses = sim.reload(ty, &behavior).unwrap();

    let mut patched = Sim::new(sim.backend);
    patched.add_type(&behavior).unwrap();
    assert_eq!(patched.restore(&snapshot).unwrap().losses, losses);
    assert!(
        had_host_actions || patched.hash() == sim.hash(),
        "{:?}",
        patched.snapshot().first_difference(&sim.snapshot())
    );
    sentences(&losses)
}

fn rules(sim: &mut Sim, npc: Entity, ticks: u64) -> String {
    sim.changes(ticks, |_, _| {}, |sim| sim.rule(npc))
}

fn paths(sim: &mut Sim, npc: Entity, ticks: u64) -> String {
    sim.changes(ticks, |_, _| {}, |sim| sim.npc(npc).unwrap().path().join("/"))
}

#[test]
fn facts_are_added_removed_reordered_and_renamed_by_name() {
    on_both_backends(|sim| {
        let npc =
            sim.one("facts: { gold: t.int(), gone: t.bool(), spot: t.point(), old: t.num(), friend: t.entity() }");
        let (player, gold) = (sim.player([1.0; 3]), sim.fact(sim.type_of(npc), "gold").unwrap());
        sim.set_fact(npc, "gold", 7.0);
        sim.set_fact(npc, "old", 8.0);
        sim.set_fact(npc, "spot", [1.0, 2.0, 3.0]);
        sim.set_fact(npc, "friend", player);
        let losses = edit(
            sim,
            "facts: { friend: t.entity(), fresh: t.num(4), spot: t.point(), renamed: t.num(2), gold: t.int(99) }",
        );
        assert_eq!(losses, ["type npc: fact gone is gone (1 NPC)", "type npc: fact old is gone (1 NPC)"]);
        assert_eq!(["fresh", "renamed"].map(|name| sim.number(npc, name)), [4.0, 2.0]);
        assert_eq!((sim.point(npc, "spot"), sim.entity(npc, "friend")), ([1.0, 2.0, 3.0], Some(player)));
        assert_eq!(sim.get(npc, gold).unwrap(), Value::Number(7.0), "a handle outlives the reload");
    });
}

#[test]
fn a_retyped_fact_takes_its_default_and_a_rebounded_one_is_made_to_fit() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { a: t.num(5), b: t.point([1, 1, 1]), c: t.num(2.5), d: t.num(80), e: t.int(3), f: t.num(6) }",
        );
        let losses = edit(
            sim,
            "facts: { a: t.bool(true), b: t.num(9), c: t.int(), d: t.num(0, { max: 50 }), e: t.num(), f: t.world(t.num(1)) }",
        );
        let expected = [
            "type npc: fact a changed from number to bool, so it takes its default (1 NPC)",
            "type npc: fact b changed from point to number, so it takes its default (1 NPC)",
            "type npc: fact f changed from number to world number, so it takes its default (1 NPC)",
            "type npc: fact c is now a whole number of at least 0, so it was changed to fit (1 NPC)",
            "type npc: fact d is now a number of at most 50, so it was changed to fit (1 NPC)",
        ];
        assert_eq!(losses, expected);
        assert!(sim.flag(npc, "a"));
        assert_eq!(["b", "c", "d", "e", "f"].map(|name| sim.number(npc, name)), [9.0, 2.0, 50.0, 3.0, 1.0]);
    });
}

#[test]
fn enum_values_and_factions_follow_their_names() {
    on_both_backends(|sim| {
        let ty = sim.define(
            r#"facts: { mood: t.enum(["calm", "cross", "glad"]) }, factions: { names: ["red", "blue", "green"] }"#,
        );
        let npcs = [("calm", "red"), ("cross", "blue"), ("glad", "green"), ("glad", "red")].map(|(mood, faction)| {
            let npc = sim.place(ty, [0.0; 3]);
            sim.set_fact(npc, "mood", mood);
            sim.set_prop(npc, "faction", faction);
            npc
        });
        let losses = edit(
            sim,
            r#"facts: { mood: t.enum(["sad", "cross", "merry", "calm"], "merry") }, factions: { names: ["green", "grey", "red"], default: "grey" }"#,
        );
        let expected = [
            "type npc: fact mood no longer has the value glad, so it takes its default (2 NPCs)",
            "type npc: faction blue is gone, so its members join the default one (1 NPC)",
        ];
        assert_eq!(losses, expected);
        assert_eq!(npcs.map(|npc| sim.value(npc, "mood")), ["calm", "cross", "merry", "merry"].map(Value::from));
        let faction = sim.prop(ty, "faction").unwrap();
        assert_eq!(npcs.map(|npc| sim.get(npc, faction).unwrap()), ["red", "grey", "green", "red"].map(Value::from));
    });
}

#[test]
fn a_shared_fact_keeps_its_value_by_name_and_says_when_it_cannot() {
    on_both_backends(|sim| {
        let npc = sim.one(r#"facts: { sky: t.world(t.enum(["clear", "wet"])), era: t.world(t.enum(["old", "new"])), tax: t.world(t.num()) }"#);
        sim.set_fact(npc, "sky", "wet");
        sim.set_fact(npc, "era", "new");
        sim.set_fact(npc, "tax", 9.0);
        let losses = edit(
            sim,
            r#"facts: { sky: t.world(t.enum(["wet", "foggy", "clear"], "clear")), era: t.world(t.enum(["old", "late"])), tax: t.world(t.num(0, { max: 5 })) }"#,
        );
        assert_eq!(["sky", "era", "tax"].map(|name| sim.value(npc, name)), ["wet".into(), "old".into(), 5.0.into()]);
        assert_eq!(
            losses,
            ["era", "tax"]
                .map(|name| format!("the shared fact {name} no longer allows a value that it had, which was replaced"))
        );
    });
}

#[test]
fn a_prop_left_at_its_default_follows_an_edit_and_one_that_was_set_stays() {
    on_both_backends(|sim| {
        let ty = sim.define("props: { pace: t.num(1), post: t.place([1, 0, 1]), beat: t.route([[1, 0, 0]]) }");
        let (plain, tuned) = (sim.place(ty, [0.0; 3]), sim.place(ty, [0.0; 3]));
        let own = [Value::Number(5.0), Value::Point([1.0, 0.0, 7.0]), Value::Route(vec![[3.0; 3]; 3])];
        ["pace", "post", "beat"]
            .into_iter()
            .zip(own.clone())
            .for_each(|(name, value)| sim.set_prop(tuned, name, value));
        let edited = r#"facts: { stops: t.num() }, update: $ => ({ stops: prop.beat.len.add(prop.extra.len) }),
            props: { extra: t.route([[9, 0, 9]]), beat: t.route([[2, 0, 0], [4, 0, 0]]), post: t.place([2, 0, 2]), pace: t.num(2) }"#;
        assert_eq!(edit(sim, edited), NOTHING);
        let props = |npc| ["pace", "post", "beat"].map(|name| sim.get(npc, sim.prop(ty, name).unwrap()).unwrap());
        assert_eq!(props(plain), [2.0.into(), [2.0, 0.0, 2.0].into(), vec![[2.0, 0.0, 0.0], [4.0, 0.0, 0.0]].into()]);
        assert_eq!(props(tuned), own);
        sim.run(1);
        assert_eq!([plain, tuned].map(|npc| sim.number(npc, "stops")), [3.0, 4.0]);
    });
}

#[test]
fn a_patrol_turns_to_an_edited_default_route() {
    let walker = |x: i32| {
        format!(
            "facts: {{ leg: t.int() }}, props: {{ beat: t.route([[{x}, 0, 0]]) }}, otherwise: $ => act.patrol(prop.beat, fact.leg, 2)"
        )
    };
    on_both_backends(|sim| {
        let npc = sim.one(&walker(50));
        sim.run(10);
        assert_eq!(edit(sim, &walker(-50)), NOTHING);
        sim.run(60);
        assert_eq!(sim.pose(npc).unwrap().vel, [-2.0, 0.0, 0.0]);
    });
}

const DASH: &str = r#"rule("dash").when(me.pos.x.lt(0.01)).do(act.moveTo(me.pos.offset(50, 0, 0), 2)).hold(20)"#;
const REST: &str = r#"rule("rest").when(true).do(act.idle())"#;

#[test]
fn a_rule_keeps_its_hold_its_arguments_and_its_log_when_others_come_and_move() {
    on_both_backends(|sim| {
        let npc = sim.one(&format!("rules: $ => [{DASH}, {REST}]"));
        sim.run(10);
        assert_eq!(
            edit(sim, &format!(r#"rules: $ => [rule("new").when(true).do(act.idle()), {REST}, {DASH}]"#)),
            NOTHING
        );
        assert_eq!(rules(sim, npc, 10), "dash@10");
        assert_eq!(sim.pose(npc).unwrap().vel, [2.0, 0.0, 0.0]);
        assert_eq!(rules(sim, npc, 1), "new@20");
        let log: Vec<_> = sim.npc(npc).unwrap().log().iter().map(|entry| (entry.tick, entry.rule)).collect();
        assert_eq!(log, [(0, Some("dash")), (20, Some("new"))]);
    });
}

#[test]
fn a_rule_that_is_removed_renamed_or_moved_to_another_slot_lets_go_at_once() {
    let other_slot = r#"rule("dash").when(false).do(act.idle()).slot("aim").hold(20)"#;
    for replacement in [String::new(), DASH.replace("dash", "sprint") + ",", other_slot.to_owned() + ","] {
        on_both_backends(|sim| {
            let npc = sim.one(&format!("rules: $ => [{DASH}, {REST}]"));
            sim.run(10);
            let losses = edit(sim, &format!("rules: $ => [{replacement} {REST}]"));
            assert_eq!(losses, ["type npc: rule dash is gone from its slot, which decides afresh (1 NPC)"]);
            assert_eq!(rules(sim, npc, 3), "rest@10");
        });
    }
}

#[test]
fn a_held_rule_whose_action_changed_does_not_act_on_the_old_arguments() {
    on_both_backends(|sim| {
        let npc = sim.one(r#"rules: $ => [rule("go").when(true).do(act.moveTo(point(50, 0, 0), 2)).hold(600)]"#);
        sim.run(10);
        edit(sim, r#"rules: $ => [rule("go").when(true).do(act.fleeFrom(point(50, 0, 0), 99, 2)).hold(600)]"#);
        sim.run(60);
        assert!(sim.pose(npc).unwrap().vel[0] < -1.9, "{:?}", sim.pose(npc));
    });
}

#[test]
fn a_cooldown_follows_its_rule() {
    on_both_backends(|sim| {
        let blink = r#"rule("blink").when(me.doing("face").not()).do(act.face(me.home)).cooldown(30)"#;
        let npc = sim.one(&format!("rules: $ => [{blink}]"));
        sim.run(5);
        edit(sim, &format!(r#"rules: $ => [rule("never").when(false).do(act.idle()).cooldown(99), {blink}]"#));
        assert_eq!(rules(sim, npc, 27), "otherwise@5 blink@30 otherwise@31");
    });
}

#[test]
fn an_unchanged_task_goes_on_and_a_changed_one_starts_afresh() {
    let chore =
        |steps: &str| format!(r#"rule("chore").when(true).do(task.sequence([{steps}, act.idle().named("done")]))"#);
    on_both_backends(|sim| {
        let steps = r#"act.wait(5).named("one"), act.wait(10).named("two")"#;
        let npc = sim.one(&format!("rules: $ => [{}]", chore(steps)));
        sim.run(8);
        let above = r#"rule("other").when(false).do(task.sequence([act.wait(3), act.wait(4)]))"#;
        assert_eq!(edit(sim, &format!("facts: {{ new: t.num() }}, rules: $ => [{above}, {}]", chore(steps))), NOTHING);
        assert_eq!(paths(sim, npc, 12), "chore/two@8 chore/done@15");
        let losses =
            edit(sim, &format!("facts: {{ new: t.num() }}, rules: $ => [{}]", chore(r#"act.wait(4).named("one")"#)));
        assert_eq!(losses, ["type npc: the task of rule chore has changed, so it starts afresh (1 NPC)"]);
        assert_eq!(paths(sim, npc, 6), "chore/one@20 chore/done@24");
    });
}

fn machine(states: &[&str]) -> String {
    let states = states.join(", ");
    format!(r#"rules: $ => [rule("live").when(true).do(task.machine({{ initial: "wake", states: {{ {states} }} }}))]"#)
}

const WAKE: &str = r#"wake: { do: act.wait(3), to: [{ state: "eat", done: true }] }"#;
const EAT: &str = r#"eat: { do: act.wait(20), to: [{ state: "nap", done: true }] }"#;
const NAP: &str = "nap: { do: act.idle() }";

#[test]
fn a_state_keeps_its_place_and_progress_when_states_are_added_and_reordered() {
    on_both_backends(|sim| {
        let npc = sim.one(&machine(&[WAKE, EAT, NAP]));
        sim.run(10);
        assert_eq!(edit(sim, &machine(&[NAP, "play: { do: act.wait(2) }", EAT, WAKE])), NOTHING);
        assert_eq!(paths(sim, npc, 20), "live/eat@10 live/nap@23");
    });
}

#[test]
fn a_state_whose_task_changed_starts_that_afresh() {
    on_both_backends(|sim| {
        let npc = sim.one(&machine(&[WAKE, EAT, NAP]));
        sim.run(10);
        edit(sim, &machine(&[WAKE, &EAT.replace("act.wait(20)", "task.sequence([act.wait(2), act.wait(2)])"), NAP]));
        assert_eq!(paths(sim, npc, 10), "live/eat@10 live/nap@14");
    });
}

#[test]
fn a_machine_whose_state_is_renamed_or_removed_starts_over() {
    for (next, eat) in [("dine", EAT.replace("eat", "dine")), ("nap", "other: {}".into())] {
        on_both_backends(|sim| {
            let npc = sim.one(&machine(&[WAKE, EAT, NAP]));
            sim.run(10);
            let losses = edit(sim, &machine(&[&WAKE.replace("eat", next), &eat, NAP]));
            assert_eq!(losses, ["type npc: state eat of rule live is gone, so its machine starts afresh (1 NPC)"]);
            assert_eq!(paths(sim, npc, 6), format!("live/wake@10 live/{next}@13"));
        });
    }
}

#[test]
fn a_reload_cancels_open_host_actions_which_then_start_anew() {
    let digger = r#"hostActions: { dig: {} }, rules: $ => [rule("dig").when(true).do(act.host("dig", {}))]"#;
    on_both_backends(|sim| {
        sim.one(digger);
        sim.run(2);
        let old = sim.open_actions()[0].token;
        edit(sim, digger);
        sim.send(Message::Finish { token: old, ok: true });
        let events = sim.run(5);
        let [(2, Event::ActionCancel { token, .. }), (2, Event::ActionStart { token: new, .. })] = &events[..] else {
            panic!("{events:?}")
        };
        assert!(*token == old && *new != old);
        assert_eq!(sim.ignored_total(), 1, "the late answer");
    });
}

#[test]
fn a_reload_that_disagrees_on_a_shared_fact_changes_nothing() {
    let sim = &mut Sim::new(Backend::Native);
    let digger = r#"facts: { ore: t.world(t.int()) }, hostActions: { dig: {} }, otherwise: $ => act.host("dig", {})"#;
    let npc = sim.one(digger);
    sim.define(r#"name: "smith", facts: { ore: t.world(t.int()) }"#);
    sim.run(2);
    let (ty, before) = (sim.type_of(npc), sim.hash());
    let refused = sim.reload(ty, &compile(&module(&digger.replace("t.int()", "t.int(5)")), Backend::Native));
    assert!(matches!(refused, Err(Error::Conflict(_))), "{refused:?}");
    assert_eq!((sim.hash(), sim.open_actions().len()), (before, 1));
}

#[test]
fn changing_how_often_a_type_thinks_interrupts_nothing() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"hostActions: { hum: {} }, otherwise: $ => act.moveTo(point(90, 0, 0), 2),
            rules: $ => [rule("hum").when(true).do(act.host("hum", {})).slot("voice")]"#,
        );
        sim.run(31);
        for every in [50, 1, 7] {
            let ty = sim.type_of(npc);
            sim.set_think_every(ty, every).unwrap();
            assert_eq!(sim.run(5), []);
            assert_eq!((sim.pose(npc).unwrap().vel, sim.rule_in(npc, Slot::Voice)), ([2.0, 0.0, 0.0], "hum".into()));
        }
    });
}

#[test]
fn a_shared_fact_that_no_type_declares_any_more_is_dropped() {
    on_both_backends(|sim| {
        let both = "facts: { tax: t.world(t.num(1)), toll: t.world(t.num(2)) }";
        let npc = sim.one(both);
        sim.set_fact(npc, "tax", 8.0);
        sim.set_fact(npc, "toll", 9.0);
        assert_eq!(edit(sim, "facts: { toll: t.world(t.num(2)) }"), ["type npc: fact tax is gone (1 NPC)"]);
        assert!(sim.shared_fact("tax", None).is_err());
        edit(sim, both);
        assert_eq!(["tax", "toll"].map(|name| sim.number(npc, name)), [1.0, 9.0]);
    });
}
