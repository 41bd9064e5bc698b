//! Traits, answers, letters and players' facts through edits and saves.

use npcc_runtime::Backend;

use super::{TREE, answer, asker};
use crate::support::{ORIGIN, Sim, compile, module, thing_module};

#[test]
fn a_claim_survives_an_edit_unless_its_find_changes_meaning() {
    let mut sim = Sim::new(Backend::Interpreter);
    let npc = sim.one(&asker("claim: { name: 'work' }"));
    let (ty, tree) = (sim.type_of(npc), sim.define_thing(TREE));
    let oak = sim.place(tree, [5.0, 0.0, 0.0]);
    sim.tick();
    let elm = sim.place(tree, ORIGIN);
    for (options, expected) in
        [("claim: { name: 'work', capacity: 3 }, within: 30", oak), ("claim: { name: 'rest' }", elm)]
    {
        sim.redefine(ty, &asker(options));
        sim.tick();
        assert_eq!(answer(&sim, npc), Some(expected));
    }
}

#[test]
fn an_edit_to_a_trait_or_a_message_reloads_with_all_its_types_and_drops_letters_in_flight() {
    let mut sim = Sim::new(Backend::Interpreter);
    let both = |default: u32, field: &str| {
        let (shared, ping) =
            (format!("trait('a', {{ x: t.num({default}) }})"), format!("message('ping', {{ {field}: t.num() }})"));
        let reader = format!(
            "facts: {{ x: t.num(), got: t.bool() }}, update: $ => ({{ x: none.as({shared}).x, got: event.got({ping}) }})"
        );
        [module(&reader), thing_module(&format!("traits: [{shared}]"))]
            .map(|source| compile(&source, Backend::Interpreter))
    };
    let (types, edited) = (both(1, "a").map(|behavior| sim.add_type(&behavior).unwrap()), both(2, "b"));
    let npc = sim.place(types[0], ORIGIN);
    sim.send_message(npc, "ping", None, &[]).unwrap();
    assert!(sim.reload(types[0], &edited[0]).is_err());
    sim.reload_all(&[(types[0], &edited[0]), (types[1], &edited[1])]).unwrap();
    sim.tick();
    assert_eq!((sim.number(npc, "x"), sim.flag(npc, "got")), (2.0, false));
}

#[test]
fn a_player_keeps_its_facts_through_a_save_and_outlasts_their_type() {
    let mut sim = Sim::new(Backend::Interpreter);
    let hero = sim.define_thing(TREE);
    let player = sim.spawn_player_as(hero, ORIGIN, 0.0).unwrap();
    sim.send_message(player, "chop", None, &[]).unwrap();
    let snapshot = sim.snapshot();
    sim.remove(player).unwrap();
    assert_eq!(sim.restore(&snapshot).unwrap().losses, []);
    sim.tick();
    assert_eq!(sim.number(player, "left"), 9.0);

    let losses = sim.redefine(hero, "name: 'tree', traits: [Job]");
    assert!(losses[0].to_string().contains("no longer a thing"), "{losses:?}");
    let mut bare = Sim::new(Backend::Interpreter);
    bare.restore(&snapshot).unwrap();
    for sim in [&mut sim, &mut bare] {
        sim.tick();
        assert_eq!((sim.world.type_of(player).unwrap(), sim.len()), (None, 0));
    }
}

#[test]
fn props_of_every_kind_are_matched_by_name() {
    let mut sim = Sim::new(Backend::Interpreter);
    let ty = sim.define("props: { trade: t.enum(['cook', 'smith']), brave: t.bool(), rank: t.num() }");
    let npcs = [(); 2].map(|()| sim.place(ty, ORIGIN));
    sim.set_prop(npcs[1], "trade", "smith");
    sim.set_prop(npcs[1], "rank", 2.5);
    let edited = "props: { trade: t.enum(['smith', 'cook', 'thief'], 'thief'), brave: t.bool(true), rank: t.int() }";
    sim.redefine(ty, edited);
    let props =
        npcs.map(|npc| ["trade", "brave", "rank"].map(|name| sim.get(npc, sim.prop(ty, name).unwrap()).unwrap()));
    assert_eq!(props, [["thief".into(), true.into(), 0.0.into()], ["smith".into(), true.into(), 2.0.into()]]);
}
