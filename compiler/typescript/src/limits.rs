//! How much a behaviour may ask of the compiler.

use std::time::Duration;

/// Bytes of one module.
pub const FILE_SIZE: u64 = 4 << 20;
/// Bytes of a behaviour and all that it imports.
pub const TOTAL_SIZE: u64 = 16 << 20;
/// Brackets open at once.
pub const NESTING: usize = 256;
/// Operators, calls and property reads that one part of a statement lies beneath.
pub const CHAIN: usize = 5000;
/// Calls and turns of loops.
pub const STEPS: u64 = 60_000_000;
/// Bytes that a module may allocate.
pub const MEMORY: usize = 512 << 20;
/// Bytes of stack that a module may recurse through.
pub const SCRIPT_STACK: usize = 4 << 20;
/// Holds swc's recursion over a syntax tree as deep as [`NESTING`] and [`CHAIN`] allow, unoptimised too.
pub const THREAD_STACK: usize = 64 << 20;
/// Processor time that a module may use, and also the time on the clock that it may go without taking a step.
pub const TIME: Duration = Duration::from_secs(8);
/// For turning what a module built into IR. [`MEMORY`] bounds that work, and the largest type must not run out of time.
pub const EMITTING_TIME: Duration = Duration::from_secs(40);
