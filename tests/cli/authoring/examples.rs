//! The examples keep their promises. Their scenes' own `expect` says most of it; the rest is read from traces.

use serde_json::Value;

use crate::support::{Project, repository};

fn example(path: &str) -> String {
    repository("examples").join(path).to_string_lossy().into()
}

/// The lines of a scene's trace.
struct Trace(Vec<Value>);

impl Trace {
    fn of(scene: &str, every: u32) -> Self {
        let scene = example(&format!("scenes/{scene}.json"));
        let run = Project::new(&[]).npcc(&["run", &scene, "--trace", "-", "--trace-every", &every.to_string()]);
        Self(run.succeeds().json_lines())
    }

    fn npcs(&self, line: usize) -> &[Value] {
        self.0[line]["npcs"].as_array().unwrap()
    }

    /// One NPC on every line.
    fn follow(&self, id: &str) -> Vec<&Value> {
        (0..self.0.len()).map(|line| self.npcs(line).iter().find(|npc| npc["id"] == id).unwrap()).collect()
    }

    /// The labels that an NPC passes through at one depth of its path.
    fn labels(&self, id: &str, depth: usize) -> Vec<&str> {
        let mut labels: Vec<&str> = self.follow(id).iter().filter_map(|npc| npc["path"][depth].as_str()).collect();
        labels.dedup();
        labels
    }

    fn ticks_of(&self, event: &str, by: &str) -> Vec<u64> {
        let has_it =
            |line: &&Value| line["events"].as_array().unwrap().iter().any(|it| it["name"] == event && it["by"] == by);
        self.0.iter().filter(has_it).map(|line| line["tick"].as_u64().unwrap()).collect()
    }
}

fn ground(vector: &Value) -> [f64; 2] {
    [0, 2].map(|axis| vector[axis].as_f64().unwrap())
}

fn gap(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn speed(npc: &Value) -> f64 {
    gap(ground(&npc["vel"]), [0.0; 2])
}

#[test]
fn they_have_no_warnings_and_their_scenes_pass() {
    let project = Project::new(&[]);
    project.npcc(&["check", &example("behaviors"), "--deny-warnings"]).succeeds();
    let results = project.npcc(&["test", &example("scenes"), "--format", "json"]).succeeds().json();
    let files = repository("examples/scenes").read_dir().unwrap().flatten();
    let scenes = files.filter(|entry| entry.path().extension().is_some_and(|it| it == "json"));
    assert_eq!(results["scenes"].as_array().unwrap().len(), scenes.count(), "every example has expectations");
}

#[test]
fn the_games_have_no_warnings_and_prove_their_points() {
    let project = Project::new(&[]);
    project.npcc(&["check", &example("games"), "--deny-warnings"]).succeeds();
    let output = project.npcc(&["test", &example("games")]).succeeds();
    assert!(!output.stderr.contains("warning["), "{}", output.stderr);
}

#[test]
fn the_racer_is_slower_in_the_bends() {
    let trace = Trace::of("racer", 1);
    let car = trace.follow("car");
    let top_speed_near =
        |place| car.iter().filter(|it| gap(ground(&it["pos"]), place) < 5.0).map(|it| speed(it)).fold(0.0, f64::max);
    let (straight, bend) = (top_speed_near([24.0, 40.0]), top_speed_near([12.0, 92.0]));
    assert!(straight > 17.0 && bend > 1.0 && bend < 0.75 * straight, "{straight} on the straight, {bend} in the bend");
}

#[test]
fn the_flock_keeps_together_and_gives_the_wolf_room() {
    let trace = Trace::of("flock", 1);
    let places = |tick| trace.npcs(tick).iter().map(|sheep| ground(&sheep["pos"])).collect::<Vec<_>>();
    let calm = places(599);
    for (index, &sheep) in calm.iter().enumerate() {
        let others = calm.iter().enumerate().filter(|&(other, _)| other != index);
        let nearest = others.map(|(_, &other)| gap(sheep, other)).fold(f64::MAX, f64::min);
        assert!((0.35..4.0).contains(&nearest), "sheep {index} is {nearest} m from the next");
    }
    let near_wolf = |places: Vec<[f64; 2]>| places.into_iter().filter(|&sheep| gap(sheep, [0.0, 28.0]) < 4.0).count();
    assert!(near_wolf(calm) > 5);
    assert_eq!(near_wolf(places(719)), 0);
}

#[test]
fn a_soldier_fills_four_slots_and_takes_cover_of_its_own() {
    let trace = Trace::of("squad-soldier", 1);
    assert!(
        trace.follow("bo").iter().any(|bo| bo["rules"]
            .as_object()
            .unwrap()
            .values()
            .all(|rule| rule.is_string() && rule != "otherwise"))
    );
    let [ada, cy] = ["ada", "cy"].map(|id| trace.follow(id)[690]);
    assert!(ada["rules"]["aim"].is_null() && cy["rules"]["aim"].is_null(), "both are out of sight: {ada} {cy}");
    assert!(gap(ground(&ada["pos"]), ground(&cy["pos"])) > 1.3, "{ada} {cy}");
}

#[test]
fn the_tactician_goes_where_each_query_says() {
    let trace = Trace::of("tactician", 1);
    let vex = trace.follow("vex");
    let [flanking, lurking, searching, covered] = [350, 710, 1090, 1590].map(|tick| ground(&vex[tick]["pos"]));
    let enemy = [0.0, 12.0];
    let is_behind_a_wall = |[x, z]: [f64; 2]| {
        z < 5.0 && (5.0..=11.7).contains(&(x.abs() * 7.0 / (12.0 - z)).max(x.abs() * 6.0 / (12.0 - z)))
    };
    assert!(flanking[0].abs() > 7.0 && (flanking[1] - 12.0).abs() < 3.0, "{flanking:?}");
    assert!(is_behind_a_wall(lurking) && is_behind_a_wall(covered), "{lurking:?} {covered:?}");
    assert!(gap(searching, enemy) < 6.5, "{searching:?}");
}

#[test]
fn the_townsperson_finishes_every_meal_for_ten_days() {
    let trace = Trace::of("town", 30);
    let life = trace.follow("smith");
    let hunger = |smith: &Value| smith["facts"]["hunger"].as_f64().unwrap();
    let meals: Vec<_> = life
        .windows(2)
        .filter(|pair| {
            pair[0]["anim"] == "eat" && pair[0]["path"][2] == "have a meal" && pair[1]["path"][2] != "have a meal"
        })
        .collect();
    assert!(meals.len() >= 20 && meals.iter().all(|pair| hunger(pair[1]) < 0.01), "{meals:?}");
    assert!(life.iter().all(|smith| hunger(smith) < 0.95));
    for day in life.chunks_exact(life.len() / 10) {
        for action in ["have a meal", "lie down", "hammer"] {
            assert!(day.iter().any(|smith| smith["path"][2] == action), "a day without {action}");
        }
    }
}

#[test]
fn the_trees_take_their_branches_in_turn() {
    let trace = Trace::of("trees", 1);
    let mut branches = trace.labels("guard", 1);
    branches.retain(|&branch| branch != "attack");
    branches.dedup();
    assert_eq!(branches, ["patrol", "chase", "search", "patrol", "investigate", "patrol"]);
    assert_eq!(trace.ticks_of("npc.custom", "coward").len(), 1);
    assert!(trace.labels("coward", 1).windows(3).any(|labels| labels == ["flee", "cower", "stroll"]));
    assert_eq!(trace.ticks_of("npc.custom", "sentry"), [0, 300, 600, 900, 1200]);
}

#[test]
fn the_hunter_is_the_same_as_a_tree_and_as_a_machine() {
    let trace = Trace::of("hunters", 1);
    assert!(
        trace.follow("tree").iter().zip(trace.follow("machine")).all(|(tree, machine)| tree["pos"] == machine["pos"])
    );
    let [tree, machine] = ["tree", "machine"].map(|id| trace.ticks_of("npc.attack", id));
    assert!(!tree.is_empty() && tree == machine, "{tree:?} and {machine:?}");
    assert_eq!(trace.labels("machine", 1), ["den", "hunt", "kill", "den"]);
}

#[test]
fn the_goblin_sidesteps_gets_help_and_resumes_its_patrol() {
    let trace = Trace::of("goblins", 1);
    assert_eq!(trace.labels("snag", 1), ["patrol", "fight", "sidestep", "fight", "patrol"]);
    assert_eq!(trace.labels("grub", 1)[..3], ["patrol", "help", "fight"]);
    let snag = trace.follow("snag");
    let [fight, sidestep] =
        ["fight", "sidestep"].map(|state| snag.iter().position(|it| it["path"][1] == state).unwrap());
    let resumed = snag.iter().rposition(|it| it["path"][1] == "fight").unwrap() + 1;
    assert_eq!(snag[resumed]["facts"]["leg"], snag[fight - 1]["facts"]["leg"]);
    let landed = snag.iter().rposition(|it| it["path"][1] == "sidestep").unwrap();
    assert!(gap(ground(&snag[sidestep]["pos"]), ground(&snag[landed]["pos"])) > 1.5);
}
