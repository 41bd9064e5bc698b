//! Compiles npcc lane code to WebAssembly with 128-bit SIMD.
//!
//! This crate is used by the other npcc crates and is not a stable interface. The code follows [`npcc_core::lane::abi`], in
//! the memory of the runtime that calls it. Each module imports that as `npcc.memory`, and the frame's `wall_between` as
//! `npcc.wallBetween`. It exports its pieces in order, as `0`, `1` and so on.

mod translate;

use npcc_core::lane::Verified;
use npcc_core::lane::plan::{Plan, Pool};
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType, TypeSection,
    ValType,
};

/// A module is ended once its code is this long. Chromium's main thread refuses to compile one of 8 MiB.
const MODULE_BYTES: usize = 1 << 20;

/// A compiled kernel. The last three fields are as in [`npcc_core::lane::abi::Manifest`].
pub struct Image {
    pub modules: Vec<Module>,
    pub constants: Vec<u32>,
    pub carried: u32,
    pub carried_vars: u32,
}

pub struct Module {
    pub bytes: Vec<u8>,
    /// How many it exports.
    pub pieces: u32,
}

pub fn compile(kernel: &Verified) -> Image {
    let plan = Plan::new(kernel);
    let (mut modules, mut code, mut pool) = (Vec::new(), CodeSection::new(), Pool::default());
    for piece in 0..plan.pieces() {
        code.function(&translate::piece(&plan, piece, &mut pool));
        if code.byte_len() >= MODULE_BYTES || piece + 1 == plan.pieces() {
            modules.push(module(&std::mem::take(&mut code)));
        }
    }
    let carried = plan.carried + translate::WALL_OPERANDS;
    Image { modules, constants: pool.into_words(), carried, carried_vars: plan.carried_vars }
}

fn module(code: &CodeSection) -> Module {
    let (mut types, wall_type, piece_type) = (TypeSection::new(), 0, 1);
    types.ty().function([ValType::I32; 2], []);
    types.ty().function([ValType::I32], [ValType::I32]);
    let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let mut imports = ImportSection::new();
    imports.import("npcc", "memory", memory).import("npcc", "wallBetween", EntityType::Function(wall_type));
    let (mut functions, mut exports) = (FunctionSection::new(), ExportSection::new());
    for piece in 0..code.len() {
        functions.function(piece_type);
        exports.export(&piece.to_string(), ExportKind::Func, translate::WALL_BETWEEN + 1 + piece);
    }
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(code);
    Module { bytes: module.finish(), pieces: code.len() }
}
