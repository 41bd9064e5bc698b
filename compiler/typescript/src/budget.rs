//! Decides when a module has run for too long.
//!
//! Steps are counted, so the usual runaway is stopped at the same point on every machine. Built-in calls can be slow
//! without taking steps, so there is a limit on processor time too, which a busy machine does not use up. A module
//! that stops asking altogether is noticed by its supervisor, through the [`Pulse`].

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cpu_time::ThreadTime;

use crate::limits;

/// QuickJS asks whether to stop once in this many steps.
const STEPS_PER_QUESTION: u64 = 10_000;

/// A count that rises for as long as an evaluation is within its budget.
#[derive(Clone, Default)]
pub struct Pulse(Arc<AtomicU64>);

impl Pulse {
    pub fn beat(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn beats(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy)]
pub enum Spent {
    Steps,
    Time,
}

impl Spent {
    pub fn message(self) -> String {
        match self {
            Self::Steps => format!("the module did not finish in {} million steps", limits::STEPS / 1_000_000),
            Self::Time => format!("the module did not finish in {} seconds", limits::TIME.as_secs()),
        }
    }
}

pub struct Budget {
    pulse: Pulse,
    started: ThreadTime,
    steps: Cell<u64>,
    spent: Cell<Option<Spent>>,
}

impl Budget {
    pub fn new(pulse: Pulse) -> Self {
        Self { pulse, started: ThreadTime::now(), steps: Cell::new(0), spent: Cell::new(None) }
    }

    /// Answers QuickJS: whether to stop.
    pub fn charge(&self) -> bool {
        self.steps.set(self.steps.get() + STEPS_PER_QUESTION);
        if self.steps.get() > limits::STEPS {
            self.spent.set(Some(Spent::Steps));
        } else if self.started.elapsed() > limits::TIME {
            self.spent.set(Some(Spent::Time));
        } else {
            self.pulse.beat();
        }
        self.spent().is_some()
    }

    pub fn spent(&self) -> Option<Spent> {
        self.spent.get()
    }
}
