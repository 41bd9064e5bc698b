//! The WebAssembly half of `@npcc/runtime`. Only `js/module.ts` calls it, and never while it is running.
//!
//! What a game does on every frame takes and gives numbers: see `frame`. All else is a JSON list of a call's name and its
//! arguments, so that it is checked by the readers of scenes and has their messages.

mod calls;
mod frame;
mod handles;
mod imports;
mod linking;
mod objects;
mod request;

use std::cell::RefCell;

use objects::Objects;
use request::{Outcome, Reply};

#[derive(Default)]
struct State {
    objects: Objects,
    /// A request, and then any bytes that go with it.
    input: Vec<u8>,
    /// A reply, or the reason for a refusal.
    output: Vec<u8>,
    /// What a call of `frame` gives.
    numbers: Vec<f64>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Gives -1 for a refusal, with its reason in the output.
fn enter(call: impl FnOnce(&mut State) -> Outcome<usize>) -> i32 {
    STATE.with_borrow_mut(|state| match call(state) {
        Ok(result) => result as i32,
        Err(refusal) => {
            state.output = refusal.0.into_bytes();
            -1
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| imports::report_panic(&panic.to_string())));
}

/// Makes room for a request, or gives null.
#[unsafe(no_mangle)]
extern "C" fn input(bytes: usize) -> *mut u8 {
    STATE.with_borrow_mut(|State { input, .. }| {
        *input = Vec::new();
        if input.try_reserve_exact(bytes).is_err() {
            return std::ptr::null_mut();
        }
        input.resize(bytes, 0);
        input.as_mut_ptr()
    })
}

/// Answers the request, whose text is this long. The output is JSON after a 0, and bytes after a 1.
#[unsafe(no_mangle)]
extern "C" fn call(object: u32, text_bytes: usize) -> i32 {
    enter(|state| {
        let (text, bytes) = state.input.split_at(text_bytes);
        let is_bytes;
        (is_bytes, state.output) = match calls::answer(&mut state.objects, object, str::from_utf8(text)?, bytes)? {
            Reply::Json(json) => (0, json),
            Reply::Bytes(bytes) => (1, bytes),
        };
        Ok(is_bytes)
    })
}

#[unsafe(no_mangle)]
extern "C" fn output() -> *const u8 {
    STATE.with_borrow(|state| state.output.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn output_bytes() -> usize {
    STATE.with_borrow(|state| state.output.len())
}

#[unsafe(no_mangle)]
extern "C" fn numbers() -> *const f64 {
    STATE.with_borrow(|state| state.numbers.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn number_count() -> usize {
    STATE.with_borrow(|state| state.numbers.len())
}
