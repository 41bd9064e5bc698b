//! Loading behaviours.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::path::Path;

use npcc_runtime::{Backend, Behavior, CodeOrigin, LinkedKernels, Loader};

use crate::call::{NpccStatus, Outcome, Text, c_string, give, guard, initialised, required};

/// A compiled NPC type. Any number of worlds and threads may share one.
pub struct NpccBehavior {
    pub(crate) behavior: Behavior,
    name: CString,
    reason: CString,
}

/// The symbol in an object from `npcc build --emit object`, which its `behaviors.h` declares.
pub struct NpccLinkedKernels {}

/// Where a behaviour's code may come from. Fill it with `npcc_load_options_init` first.
#[repr(C)]
pub struct NpccLoadOptions {
    /// Set by `npcc_load_options_init`.
    pub size: u32,
    /// Runs the interpreter even where there is native code.
    pub interpret: bool,
    /// The `native` folder of a build, which is as trusted as an executable. Null means that of the
    /// build being loaded, and "" none.
    pub cache: Text,
    /// `&npcc_behaviors`, or null. Its code is preferred to any other.
    pub linked: *const NpccLinkedKernels,
}

/// Where the code that runs a type came from.
#[repr(C)]
pub enum NpccOrigin {
    Linked = 0,
    Cached = 1,
    Compiled = 2,
    Interpreted = 3,
}

/// What is known of a behaviour.
#[repr(C)]
pub struct NpccBehaviorInfo {
    pub name: Text,
    pub origin: NpccOrigin,
    /// Why it is interpreted, or "".
    pub reason: Text,
}

/// Returns the origin, and the reason if there is one.
pub(crate) fn split_origin(origin: &CodeOrigin) -> (NpccOrigin, &str) {
    match origin {
        CodeOrigin::Linked => (NpccOrigin::Linked, ""),
        CodeOrigin::Cached => (NpccOrigin::Cached, ""),
        CodeOrigin::Interpreted(reason) => (NpccOrigin::Interpreted, reason),
        _ => (NpccOrigin::Compiled, ""),
    }
}

impl NpccLoadOptions {
    fn new() -> Self {
        Self { size: size_of::<Self>() as u32, interpret: false, cache: Text::NULL, linked: std::ptr::null() }
    }

    fn loader(&self, build: Option<&Path>) -> Outcome<Loader> {
        initialised::<Self>(self.size, "npcc_load_options_init")?;
        let loader = Loader::default().backend(if self.interpret { Backend::Interpreter } else { Backend::Native });
        let loader = match (self.cache.optional("the cache")?, build) {
            (Some(""), _) | (None, None) => loader,
            (Some(folder), _) => loader.cache(folder),
            (None, Some(build)) => loader.cache(build.join("native")),
        };
        if self.linked.is_null() {
            return Ok(loader);
        }
        // SAFETY: the type is opaque, so C can only have had this address from an emitted object.
        Ok(loader.linked(unsafe { LinkedKernels::new(self.linked.cast()) }))
    }
}

impl NpccBehavior {
    fn new(behavior: Behavior) -> Box<Self> {
        let (name, reason) = (c_string(behavior.name()), c_string(split_origin(behavior.code_origin()).1));
        Box::new(Self { behavior, name, reason })
    }
}

/// Fills options with their defaults.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_load_options_init(out: Option<&mut MaybeUninit<NpccLoadOptions>>) -> NpccStatus {
    guard(|| give(out, || Ok(NpccLoadOptions::new())))
}

/// Loads `name`, such as "guard" or "town/baker", from the output folder of `npcc build`. `options` may
/// be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_behavior_load(
    build: Text,
    name: Text,
    options: Option<&NpccLoadOptions>,
    out: Option<&mut MaybeUninit<Box<NpccBehavior>>>,
) -> NpccStatus {
    guard(|| {
        let build = Path::new(build.read("build")?);
        let loader = options.unwrap_or(&NpccLoadOptions::new()).loader(Some(build))?;
        give(out, || Ok(NpccBehavior::new(Behavior::load_with(build, name.read("name")?, &loader)?)))
    })
}

/// Loads the text of a `.npc.json` file, for games that keep assets in archives of their own. `options`
/// may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_behavior_from_ir(
    ir: Text,
    options: Option<&NpccLoadOptions>,
    out: Option<&mut MaybeUninit<Box<NpccBehavior>>>,
) -> NpccStatus {
    guard(|| {
        let loader = options.unwrap_or(&NpccLoadOptions::new()).loader(None)?;
        give(out, || Ok(NpccBehavior::new(Behavior::from_ir(ir.read("ir")?, &loader)?)))
    })
}

/// Its name, and where its code came from. The text lasts as long as the behaviour.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_behavior_info(
    behavior: Option<&NpccBehavior>,
    out: Option<&mut MaybeUninit<NpccBehaviorInfo>>,
) -> NpccStatus {
    guard(|| {
        let NpccBehavior { behavior, name, reason } = required(behavior, "behavior")?;
        let (origin, _) = split_origin(behavior.code_origin());
        give(out, || Ok(NpccBehaviorInfo { name: Text::of(name), origin, reason: Text::of(reason) }))
    })
}

/// Frees a behaviour. Worlds that it was added to keep what they need.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_behavior_free(behavior: Option<Box<NpccBehavior>>) {
    drop(behavior);
}
