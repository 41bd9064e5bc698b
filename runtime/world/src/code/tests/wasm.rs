//! WebAssembly against the interpreter. node runs each kernel on an image of memory that is laid out here.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use npcc_core::lane::abi::Frame;
use serde_json::json;

use super::*;

/// The frame is at address 0, and all else follows it.
struct Memory(Vec<u32>);

impl Memory {
    fn set(&mut self, offset: usize, words: &[u32]) {
        self.0[offset / 4..][..words.len()].copy_from_slice(words);
    }

    /// Adds words, and points a field of the frame at them. Returns the index of the first.
    fn add(&mut self, field: usize, words: impl IntoIterator<Item = u32>) -> usize {
        let first = self.0.len().next_multiple_of(WIDTH);
        self.0.resize(first, 0);
        self.0.extend(words);
        self.set(field, &[first as u32 * 4]);
        first
    }
}

/// A kernel with its inputs, and where its outputs will be.
struct Case {
    order: serde_json::Value,
    words: usize,
    columns: std::ops::Range<usize>,
    records: usize,
}

impl Case {
    fn new(kernel: &Kernel, seed: u64, folder: &std::path::Path) -> Self {
        let verified = Verified::new(kernel).unwrap();
        let (image, inputs) = (npcc_wasm::compile(&verified), Inputs::new(seed));
        let mut memory = Memory(vec![0; size_of::<Frame>() / 4]);
        let splat = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|&word| [word; WIDTH]));
        for (index, table) in inputs.tables.iter().enumerate() {
            memory.add(offset_of!(Frame, tables) + index * 8, table.iter().copied());
            memory.set(offset_of!(Frame, last_word) + index * 16, &[table.len() as u32 - 1; WIDTH]);
            memory.set(offset_of!(Frame, last_row) + index * 16, &[table.len() as u32 / 4 - 1; WIDTH]);
        }
        memory.add(offset_of!(Frame, uniforms), splat(&inputs.uniforms));
        memory.add(offset_of!(Frame, constants), splat(&image.constants));
        memory.add(offset_of!(Frame, carried), vec![7; image.carried as usize * WIDTH]);
        let (state, scratch) = inputs.cells.split_at(inputs.cells.len() / 2);
        let columns = memory.add(offset_of!(Frame, state), state.iter().flat_map(|vector| vector.0));
        memory.add(offset_of!(Frame, scratch), scratch.iter().flat_map(|vector| vector.0));
        let records = memory.add(offset_of!(Frame, records), vec![7; verified.record_words() * BATCH / WIDTH]);
        let save = |name: String, bytes: &[u8]| {
            std::fs::write(folder.join(&name), bytes).unwrap();
            folder.join(name)
        };
        let modules = image.modules.iter().zip(0..).map(|(it, index)| save(format!("{seed}.{index}.wasm"), &it.bytes));
        let order = json!({
            "modules": Vec::from_iter(modules),
            "memory": save(format!("{seed}.memory"), bytemuck::cast_slice(&memory.0)),
            "lanes": inputs.lanes,
            "carriedVars": image.carried_vars,
            "fields": {
                "state": offset_of!(Frame, state),
                "scratch": offset_of!(Frame, scratch),
                "carried": offset_of!(Frame, carried),
                "firstLane": offset_of!(Frame, first_lane),
                "endLane": offset_of!(Frame, end_lane),
            },
        });
        Self { order, words: memory.0.len(), columns: columns..records, records }
    }

    fn outputs(&self) -> Vec<u32> {
        let memory: Vec<u32> =
            bytemuck::pod_collect_to_vec(&std::fs::read(self.order["memory"].as_str().unwrap()).unwrap());
        let end = memory[offset_of!(Frame, records) / 4] as usize / 4;
        assert!(end <= self.words, "the records overran their room");
        [&memory[self.columns.clone()], &memory[self.records..end]].concat()
    }
}

#[test]
fn webassembly_and_the_interpreter_agree_on_kernels_of_any_size() {
    let small = (0..300).map(|seed| Generator::kernel(seed, 10 + seed as usize * 2, 0.2));
    let cut =
        (0..).zip([0.0, 0.3, 0.45, 0.5, 0.55, 0.7, 1.0]).map(|(seed, lasting)| Generator::kernel(seed, 9000, lasting));
    let kernels = Vec::from_iter(small.chain(cut).chain([Kernel::default(), Generator::kernel(2, 150_000, 0.3)]));
    let folder = tempfile::tempdir().unwrap();
    let cases = Vec::from_iter(kernels.iter().zip(0..).map(|(kernel, seed)| Case::new(kernel, seed, folder.path())));
    assert!(cases.last().unwrap().order["modules"].as_array().unwrap().len() > 1);

    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/src/code/tests/wasm.mjs")).stdin(Stdio::piped());
    let mut node = node.spawn().expect("the tests need node");
    write!(node.stdin.take().unwrap(), "{}", json!(Vec::from_iter(cases.iter().map(|case| &case.order)))).unwrap();
    assert!(node.wait().unwrap().success());
    for ((case, kernel), seed) in cases.iter().zip(&kernels).zip(0..) {
        assert!(case.outputs() == outputs(&interpreted(kernel), seed), "kernel {seed} differs");
    }
}
