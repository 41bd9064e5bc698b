//! Memory that a world lends to C, so that C frees nothing but whole objects.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::panic::Location;

use crate::call::{Outcome, Text, c_string, required};

#[derive(Default)]
pub(crate) struct Loans {
    /// Names come from behaviours and levels, so there are few, and they are kept for good.
    names: HashMap<Box<str>, CString>,
    /// What each function last lent, by the place in it that calls [`Loans::renew`].
    lent: HashMap<&'static Location<'static>, Vec<Box<dyn Any>>>,
}

/// What one call lends.
pub(crate) struct Loan<'a> {
    names: &'a mut HashMap<Box<str>, CString>,
    held: &'a mut Vec<Box<dyn Any>>,
}

impl Loans {
    /// Takes back all that the caller lent before. Call it from the C function itself, since functions that
    /// shared a call would end each other's loans.
    #[track_caller]
    pub fn renew(&mut self) -> Loan<'_> {
        let held = self.lent.entry(Location::caller()).or_default();
        held.clear();
        Loan { names: &mut self.names, held }
    }

    pub fn name(&mut self, name: &str) -> Text {
        intern(&mut self.names, name)
    }
}

fn intern(names: &mut HashMap<Box<str>, CString>, name: &str) -> Text {
    match names.get(name) {
        Some(known) => Text::of(known),
        None => Text::of(names.entry(name.into()).or_insert(c_string(name))),
    }
}

impl Loan<'_> {
    pub fn name(&mut self, name: &str) -> Text {
        intern(self.names, name)
    }

    pub fn text(&mut self, text: impl ToString) -> Text {
        Text::of(self.hold(c_string(&text.to_string())))
    }

    /// Converts each item, and returns where they start and how many there are.
    pub fn list<S, T: 'static>(
        &mut self,
        items: impl IntoIterator<Item = S>,
        mut convert: impl FnMut(&mut Self, S) -> T,
    ) -> (*const T, usize) {
        let items: Vec<T> = items.into_iter().map(|item| convert(self, item)).collect();
        let items = self.hold(items);
        (items.as_ptr(), items.len())
    }

    fn hold<T: 'static>(&mut self, value: T) -> &T {
        self.held.push(Box::new(value));
        self.held.last().and_then(|held| held.downcast_ref()).expect("just pushed")
    }
}

/// Gives C the list that `make` lends.
pub(crate) fn give_list<T>(
    out: Option<&mut MaybeUninit<*const T>>,
    count: Option<&mut MaybeUninit<usize>>,
    make: impl FnOnce() -> Outcome<(*const T, usize)>,
) -> Outcome {
    let (out, count) = (required(out, "out")?, required(count, "count")?);
    let (items, length) = make()?;
    out.write(items);
    count.write(length);
    Ok(())
}
