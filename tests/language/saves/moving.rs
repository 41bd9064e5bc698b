//! NPCs that go to another world or another type.

use npcc_runtime::{Error, Traveller, Value};

use super::sentences;
use crate::support::{ORIGIN, Sim, names, on_both_backends};

const TRADER: &str = r#"name: "trader", hostActions: { haggle: {} },
    facts: { gold: t.int(), mood: t.enum(["calm", "cross"]), client: t.entity() }, props: { road: t.route(), pace: t.num(1) },
    rules: $ => [rule("work").when(true).do(act.host("haggle", {})).hold(500)]"#;

#[test]
fn an_npc_crosses_to_another_world_with_its_pose_facts_and_props() {
    on_both_backends(|sim| {
        let traders = sim.define(TRADER);
        let (npc, player, road) =
            (sim.spawn(traders, [3.0, 0.0, 4.0], 1.0).unwrap(), sim.player(ORIGIN), vec![[1.0; 3], [2.0; 3]]);
        sim.set_fact(npc, "gold", 12.0);
        sim.set_fact(npc, "mood", "cross");
        sim.set_fact(npc, "client", player);
        sim.set_prop(npc, "road", road.clone());
        sim.run(40);
        let pose = sim.pose(npc).unwrap();
        let bytes = sim.take_npc(npc).unwrap().as_bytes().to_vec();
        assert!(matches!(sim.take_npc(npc), Err(Error::StaleEntity)));
        assert_eq!(names(&sim.run(1)), ["npc.action.cancel"]);

        *sim = Sim::new(sim.backend);
        sim.player(ORIGIN);
        let traders = sim.define(&TRADER.replace(r#"["calm", "cross"]"#, r#"["cross", "calm"]"#));
        let traveller = Traveller::from_bytes(bytes).unwrap();
        let (npc, losses) = sim.put_npc(traders, &traveller).unwrap();
        assert_eq!(traveller.type_name(), "trader");
        assert_eq!(
            sentences(&losses),
            ["type trader: fact client held an entity that stayed behind, so it holds none (1 NPC)"]
        );
        assert_eq!((npc.id(), sim.pose(npc).unwrap()), (1, pose));
        assert_eq!(
            ["gold", "mood", "client"].map(|name| sim.value(npc, name)),
            [12.0.into(), "cross".into(), Value::Entity(None)]
        );
        assert_eq!(sim.get(npc, sim.prop(traders, "road").unwrap()).unwrap(), road.into());
        assert_eq!(names(&sim.run(2)), ["npc.action.start"]);
    });
}

#[test]
fn an_npc_that_changes_type_keeps_its_handle_and_what_both_types_have() {
    on_both_backends(|sim| {
        let bandits = sim.define(
            r#"name: "bandit", facts: { client: t.entity(), gold: t.int(), scars: t.int(2) }, props: { pace: t.num(4) },
            rules: $ => [rule("lurk").when(true).do(act.idle()), rule("work").when(false).do(act.idle()).hold(500)]"#,
        );
        let (npc, fence) = (sim.one(TRADER), sim.place(bandits, ORIGIN));
        sim.set_fact(npc, "gold", 12.0);
        sim.set_fact(npc, "client", fence);
        sim.set_fact(fence, "client", npc);
        sim.run(3);
        let losses = sim.change_type(npc, bandits).unwrap();
        assert_eq!(
            sentences(&losses),
            ["type bandit: fact mood is gone (1 NPC)", "type bandit: prop road is gone (1 NPC)"]
        );
        assert_eq!(names(&sim.run(1)), ["npc.action.cancel"]);
        assert_eq!((sim.rule(npc), sim.number(npc, "gold"), sim.number(npc, "scars")), ("lurk".into(), 12.0, 2.0));
        assert_eq!(sim.get(npc, sim.prop(bandits, "pace").unwrap()).unwrap(), 4.0.into());
        assert_eq!([npc, fence].map(|npc| sim.entity(npc, "client")), [Some(fence), Some(npc)]);
        assert!(sim.npcs().map(|npc| npc.entity()).eq([fence, npc]));
    });
}
