//! Snapshots that are not as they were written.

use npcc_runtime::{Backend, Error, Snapshot, Traveller};
use xxhash_rust::xxh3::xxh3_64;

use super::busy;

const HEADER: usize = 28;

fn saved() -> Vec<u8> {
    let mut world = busy::populated(Backend::Native, 1, 1, 3);
    busy::play(&mut world, 75);
    world.snapshot_with(b"quest log").into_bytes()
}

/// Makes the length and the checksum agree with whatever has been done to the bytes.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (length, checksum) = (bytes.len() as u64, xxh3_64(&bytes[HEADER..]));
    bytes[12..20].copy_from_slice(&length.to_le_bytes());
    bytes[20..HEADER].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn refusal(bytes: &[u8]) -> String {
    match Snapshot::from_bytes(bytes.to_vec()) {
        Err(Error::Snapshot(cause)) => cause,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

#[test]
fn each_kind_of_damage_is_refused_with_its_cause() {
    let good = saved();
    let changed = |at: usize, to: u8| [&good[..at], &[to], &good[at + 1..]].concat();
    assert_eq!(refusal(b""), "the snapshot is empty");
    assert_eq!(refusal(b"{\"tick\":0}"), "this is not an npcc snapshot");
    assert_eq!(refusal(&good[..10]), "the snapshot is cut short: it ends within its header");
    assert_eq!(refusal(&good[..500]), format!("the snapshot is cut short: it has 500 of its {} bytes", good.len()));
    assert_eq!(refusal(&changed(900, !good[900])), "the snapshot is damaged: its checksum does not match");
    assert_eq!(
        refusal(&changed(8, 2)),
        "the snapshot is from a newer npcc: its format is version 2, and this release reads up to 1"
    );
    assert_eq!(refusal(&sealed(good[..500].to_vec())), "the snapshot is damaged: a section runs past its end");
    assert!(refusal(&[&good[..], b"\n"].concat()).contains("should have"));
    assert_eq!(Traveller::from_bytes(good).unwrap_err().to_string(), "this is not an npcc saved NPC");
}

#[test]
fn no_flipped_bit_goes_unnoticed() {
    let good = saved();
    for bit in (0..HEADER * 8).chain((HEADER * 8..good.len() * 8).step_by(997)) {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        refusal(&bytes);
    }
}

#[test]
fn a_section_from_a_later_release_is_passed_over() {
    let grown = sealed([&saved()[..], b"SOON", &3u64.to_le_bytes(), b"new"].concat());
    let (snapshot, mut world) = (Snapshot::from_bytes(grown).unwrap(), busy::stage(Backend::Native, 1));
    assert_eq!(world.restore(&snapshot).unwrap().losses, []);
    assert_eq!((world.next_tick(), snapshot.host_data()), (75, &b"quest log"[..]));
}

#[test]
fn an_edited_snapshot_with_a_good_checksum_is_refused_whole_or_runs() {
    let (good, random) = (saved(), &mut fastrand::Rng::with_seed(3));
    let mut world = busy::populated(Backend::Native, 1, 1, 0);
    let (mut refused, mut ran) = (0, 0);
    for _ in 0..400 {
        let mut bytes = good.clone();
        let at = random.usize(HEADER..bytes.len() - 64);
        match random.u8(0..3) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at..at + 4].copy_from_slice(&[0xff, 0xff, 0x7f, 0x7f]),
            _ => bytes[at..at + 64].fill(random.choice([1, 0x7e, 0x80, 0xff]).unwrap()),
        }
        let before = world.hash();
        if Snapshot::from_bytes(sealed(bytes)).and_then(|snapshot| world.restore(&snapshot)).is_err() {
            assert_eq!(world.hash(), before, "a refused snapshot changed the world");
            refused += 1;
            continue;
        }
        (0..3).for_each(|_| world.tick());
        assert!(world.npcs().all(|npc| npc.log().len() <= 16 && world.contains(npc.entity())));
        ran += 1;
    }
    assert!(refused > 50 && ran > 50, "{refused} were refused and {ran} ran");
}

#[test]
fn comparing_reports_damage_in_a_field_that_a_restore_passes_over() {
    let bytes = sealed(include_bytes!("../../fuzz/seeds/snapshot/bad-text-in-a-skipped-field.snap").to_vec());
    let damaged = Snapshot::from_bytes(bytes).unwrap();
    let refusal = damaged.first_difference(&damaged).unwrap_err().to_string();
    assert!(refusal.starts_with("the snapshot is damaged: the state of the world cannot be read"), "{refusal}");
}
