//! Native code outside the process that made it: the cache, object files, and `npcc inspect`.

use std::fs;

use npcc_runtime::{Backend, Behavior, CodeOrigin, LinkedKernels, Loader, World};

use crate::support::Project;

const WALKER: &str = r#"
import { npc, t } from "@npcc/sdk"
export default npc({
  name: "walker",
  facts: { steps: t.int(3) },
  senses: {},
  rules: ({ fact, act, rule, point }) => [
    rule("go").when(fact.steps.lt(50)).do(act.moveTo(point(0, 0, 99), 2), { steps: fact.steps.add(1) }),
  ],
  otherwise: ({ act }) => act.idle(),
})
"#;

fn built() -> Project {
    let project = Project::new(&[("walker.ts", WALKER)]);
    project.npcc(&["build", "walker.ts", "-o", "out"]).succeeds();
    project
}

/// Where the code came from, and the hash that it leads to.
fn play(behavior: &Behavior, think_every: u32) -> (CodeOrigin, u64) {
    let mut world = World::new(0);
    let ty = world.add_type(behavior).unwrap();
    world.set_think_every(ty, think_every).unwrap();
    let npc = world.spawn(ty, [0.0; 3], 0.0).unwrap();
    (0..60).for_each(|_| world.tick());
    assert!(world.pose(npc).unwrap().pos[2] > 1.0);
    (world.code_origin(ty).unwrap().clone(), world.hash())
}

#[test]
fn another_process_runs_a_build_natively_without_compiling() {
    let project = built();
    let cached = Behavior::load(project.path("out"), "walker").unwrap();
    let loader = Loader::default().backend(Backend::Interpreter);
    let interpreted = Behavior::load_with(project.path("out"), "walker", &loader).unwrap();
    for think_every in [1, 4] {
        let (origin, hash) = play(&interpreted, think_every);
        assert_eq!(origin.to_string(), "interpreted: the interpreter was asked for");
        assert_eq!(play(&cached, think_every), (CodeOrigin::Cached, hash));
    }
}

#[test]
fn the_cache_of_an_earlier_edit_is_not_run() {
    let project = built();
    project.write("walker.ts", WALKER.replace("lt(50)", "lt(40)"));
    project.npcc(&["build", "walker.ts", "-o", "edited"]).succeeds();
    let loader = Loader::default().cache(project.path("out/native"));
    let behavior = Behavior::load_with(project.path("edited"), "walker", &loader).unwrap();
    assert_eq!(*behavior.code_origin(), CodeOrigin::Compiled);
}

#[test]
fn an_object_from_another_version_is_not_run() {
    let project = built();
    let symbol = *b"npck\0\0\0\0";
    // SAFETY: this is all of another version's symbol that is read.
    let loader = Loader::default().linked(unsafe { LinkedKernels::new(symbol.as_ptr().cast()) });
    let behavior = Behavior::load_with(project.path("out"), "walker", &loader).unwrap();
    assert_eq!(*behavior.code_origin(), CodeOrigin::Compiled);
}

#[test]
fn objects_are_written_in_the_format_of_each_target() {
    let elf = |machine: u8| vec![(0, b"\x7fELF".to_vec()), (18, vec![machine, 0])];
    let mach_o = |cpu: u8| vec![(0, vec![0xcf, 0xfa, 0xed, 0xfe, cpu, 0, 0, 1])];
    let coff = |machine: u16| vec![(0, machine.to_le_bytes().to_vec())];
    let project = built();
    for (target, file, signature) in [
        ("x86_64-unknown-linux-gnu", "behaviors.o", elf(62)),
        ("aarch64-linux-android", "behaviors.o", elf(183)),
        ("aarch64-unknown-none", "behaviors.o", elf(183)),
        ("aarch64-nintendo-switch-freestanding", "behaviors.o", elf(183)),
        ("x86_64-sie-ps5", "behaviors.o", elf(62)),
        ("x86_64-apple-darwin", "behaviors.o", mach_o(7)),
        ("aarch64-apple-ios", "behaviors.o", mach_o(12)),
        ("arm64-apple-darwin", "behaviors.o", mach_o(12)),
        ("x86_64-pc-windows-msvc", "behaviors.obj", coff(0x8664)),
        ("aarch64-pc-windows-msvc", "behaviors.obj", coff(0xaa64)),
    ] {
        project.npcc(&["build", "walker.ts", "-o", "out", "--emit", "object", "--target", target]).succeeds();
        let object = fs::read(project.path(&format!("out/{target}/{file}"))).unwrap();
        assert!(signature.iter().all(|(at, bytes)| object[*at..].starts_with(bytes)), "{target}");
        assert!(object.windows(14).any(|bytes| bytes == b"npcc_behaviors"), "{target}");
        assert!(project.read(&format!("out/{target}/behaviors.h")).contains("NpccLinkedKernels npcc_behaviors;"));
        assert!(project.read(&format!("out/{target}/behaviors.c")).contains("return &npcc_behaviors;"));
    }
}

#[test]
fn an_unsupported_target_is_refused_before_anything_is_written() {
    let project = Project::new(&[("walker.ts", WALKER)]);
    for (target, problem) in [("wasm32-unknown-unknown", "only 64-bit"), ("../nintendo", "not a known target")] {
        project.npcc(&["build", "walker.ts", "--emit", "object", "--target", target]).exits(2).says(problem);
    }
    assert!(!project.path(".npcc").exists());
}

#[test]
fn inspect_shows_columns_lane_code_and_machine_code() {
    let project = Project::new(&[("walker.ts", WALKER)]);
    let inspect = |flags: &[&str]| project.npcc(&[&["inspect", "walker.ts"], flags].concat()).succeeds().stdout;
    let columns = inspect(&[]);
    let rows: Vec<Vec<&str>> =
        columns.lines().filter(|line| line.starts_with("  ")).map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["fact.steps", "number", "3.0"]), "{columns}");
    assert!(columns.contains(&format!("{} bytes per NPC", (rows.len() - 1) * 4)), "{columns}");
    assert!(inspect(&["--show", "lanes"]).contains("fact.steps <- v"));
    let x86 = inspect(&["--show", "asm", "--target", "x86_64-unknown-linux-gnu"]);
    assert!(x86.contains("vcmpltps") && x86.contains("prefetcht0 0x40(") && !x86.contains("movzb"), "{x86}");
    assert!(inspect(&["--show", "asm", "--target", "aarch64-apple-ios"]).contains("fcmgt"));
}

#[test]
fn an_object_for_ios_on_x86_64_is_marked_for_the_simulator() {
    let project = built();
    for (target, platform) in [("x86_64-apple-ios", 7), ("aarch64-apple-ios", 2)] {
        project.npcc(&["build", "walker.ts", "-o", "out", "--emit", "object", "--target", target]).succeeds();
        let object = fs::read(project.path(&format!("out/{target}/behaviors.o"))).unwrap();
        // LC_BUILD_VERSION, its size, and the platform.
        let command = [0x32u32, 24, platform].map(u32::to_le_bytes).concat();
        assert!(object.windows(12).any(|bytes| bytes == command), "{target}");
    }
}
