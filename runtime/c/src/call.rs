//! What every call shares: statuses, messages, pointers from C, and the wall that stops panics.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use npcc_runtime::Error;

/// How a call went. After any but `NPCC_STATUS_OK`, `npcc_last_error` says more. Later releases may
/// add statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum NpccStatus {
    Ok = 0,
    /// A null pointer, text that is not UTF-8, an unknown constant, or options that were not initialised.
    InvalidArgument = 1,
    /// The world has no entity with this handle: it has been removed, or was never made.
    StaleEntity = 2,
    /// There is no such type, fact, prop, enum value or faction.
    Unknown = 3,
    /// A value or an entity is of the wrong type.
    WrongType = 4,
    /// A number is not finite, or is out of range.
    OutOfRange = 5,
    /// Two types declare one shared fact differently.
    Conflict = 6,
    /// A file could not be read or written.
    Io = 7,
    /// IR is malformed or does not pass the checker.
    Ir = 8,
    /// A snapshot or checkpoint is damaged, or does not suit this world.
    Snapshot = 9,
    /// A level or an edit to it is not valid, or there is no level.
    Level = 10,
    /// The world is in another call, on another thread or further up this one's stack.
    Busy = 11,
    /// A bug in npcc. A world that has given this gives it for every later call, and should be freed.
    Internal = 12,
    /// A recording could not be written, or is not being made.
    Recording = 13,
}

pub(crate) struct Failure(pub NpccStatus, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self(NpccStatus::InvalidArgument, message.into())
    }

    pub fn null(parameter: &str) -> Self {
        Self::invalid(format!("{parameter} is null"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Io { .. } => NpccStatus::Io,
            Error::Ir(_) => NpccStatus::Ir,
            Error::StaleEntity => NpccStatus::StaleEntity,
            Error::Unknown(_) => NpccStatus::Unknown,
            Error::WrongType(_) => NpccStatus::WrongType,
            Error::OutOfRange(_) => NpccStatus::OutOfRange,
            Error::Conflict(_) => NpccStatus::Conflict,
            Error::Snapshot(_) => NpccStatus::Snapshot,
            Error::Level(_) => NpccStatus::Level,
            Error::Recording(_) => NpccStatus::Recording,
            _ => NpccStatus::InvalidArgument,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of the last call that failed on this thread, or "". It lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_last_error() -> Text {
    LAST_ERROR.try_with(|message| Text::of(&message.borrow())).unwrap_or(Text::of(c""))
}

/// The library's version, to compare with `NPCC_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_version() -> Text {
    Text(concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast())
}

/// Runs the body of a C function.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> NpccStatus {
    let Err(Failure(status, message)) = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(bug) else {
        return NpccStatus::Ok;
    };
    // A thread that is ending has nowhere to keep the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    status
}

fn bug(panic: Box<dyn Any + Send>) -> Outcome {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Err(Failure(NpccStatus::Internal, format!("a bug in npcc: {}", cause.unwrap_or("unknown"))))
}

/// A name in a behaviour may hold a NUL, which C text cannot.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("no NUL is left")
}

/// A `const char *`. One from C is null or points at text that ends in a NUL.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    /// For handing to C, never for reading back.
    pub(crate) fn of(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    pub(crate) fn optional(&self, parameter: &str) -> Outcome<Option<&str>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: the header asks for text that ends in a NUL and lasts for the call.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map(Some).map_err(|_| Failure::invalid(format!("{parameter} is not UTF-8")))
    }

    pub(crate) fn read(&self, parameter: &str) -> Outcome<&str> {
        required(self.optional(parameter)?, parameter)
    }
}

pub(crate) fn required<T>(pointer: Option<T>, parameter: &str) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::null(parameter))
}

/// Gives C the result of `make`, which is not run if there is nowhere to put it.
pub(crate) fn give<T>(out: Option<&mut MaybeUninit<T>>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    required(out, "out")?.write(make()?);
    Ok(())
}

/// Gives C a result that it is free not to want.
pub(crate) fn offer<T>(out: Option<&mut MaybeUninit<T>>, value: T) -> Outcome {
    if let Some(out) = out {
        out.write(value);
    }
    Ok(())
}

/// # Safety
///
/// `items` must be null, or point at `count` items that last for `'a`.
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize, parameter: &str) -> Outcome<&'a [T]> {
    match (count, items.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Failure::null(parameter)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Failure::invalid(format!("{parameter} is too long"))),
        // SAFETY: the caller promises the items.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

/// Checks the `size` field of options, which only their `init` function sets.
pub(crate) fn initialised<T>(size: u32, init: &str) -> Outcome {
    if size as usize == size_of::<T>() {
        return Ok(());
    }
    Err(Failure::invalid(format!("call {init} first, and use the header of this version of npcc")))
}

/// Checks the size that C gives for a struct that may grow. A later field must start past the present size, not
/// in its padding, so that each version has a size of its own.
pub(crate) fn sized<T>(size: usize, parameter: &str) -> Outcome {
    if size == size_of::<T>() {
        return Ok(());
    }
    let name = type_name::<T>().rsplit("::").next().unwrap_or_default();
    Err(Failure::invalid(format!("{parameter} is {size}, but sizeof({name}) is {} in this library", size_of::<T>())))
}

/// The one of `all` at the index of a C constant.
pub(crate) fn choice<T: Copy>(all: &[T], index: u32, of: &str) -> Outcome<T> {
    all.get(index as usize).copied().ok_or_else(|| Failure::invalid(format!("{index} is not an {of}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("out of {}", "cheese")), NpccStatus::Internal);
        assert!(npcc_last_error().read("").is_ok_and(|message| message == "a bug in npcc: out of cheese"));
    }
}
