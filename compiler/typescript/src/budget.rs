//! Decides when a module has run for too long.
//!
//! Steps are counted, so the usual runaway is stopped at the same point on every machine. Built-in calls can be slow
//! without taking steps, so there is a limit on processor time too, which a busy machine does not use up. A module
//! that stops asking altogether is noticed by its supervisor, through the [`Pulse`].

use std::cell::Cell;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::limits;

/// QuickJS asks whether to stop once in this many steps.
const STEPS_PER_QUESTION: u64 = 10_000;

/// How long a module that was told to stop may take to do so. Inside `new Promise`, the interruption is caught
/// and the module runs on.
const GRACE: Duration = Duration::from_secs(2);

/// The time by which an evaluation must next show that it is within its budget.
#[derive(Clone)]
pub struct Pulse(Arc<Mutex<Instant>>);

impl Pulse {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Instant::now() + limits::TIME)))
    }

    /// Waits for a result for as long as the pulse goes on.
    pub fn wait<T>(&self, receiver: &Receiver<T>) -> Result<T, RecvTimeoutError> {
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) if self.0.lock().is_ok_and(|due| Instant::now() < *due) => {}
                result => return result,
            }
        }
    }

    pub fn allow(&self, time: Duration) {
        if let Ok(mut due) = self.0.lock() {
            *due = Instant::now() + time;
        }
    }
}

#[derive(Clone, Copy)]
pub enum Spent {
    Steps,
    Time(Duration),
}

impl Spent {
    pub fn message(self) -> String {
        match self {
            Self::Steps => format!("the module did not finish in {} million steps", limits::STEPS / 1_000_000),
            Self::Time(time) => format!("the module did not finish in {} seconds", time.as_secs()),
        }
    }
}

pub struct Budget {
    pulse: Pulse,
    started: ThreadTime,
    time: Duration,
    steps: Cell<u64>,
    spent: Cell<Option<Spent>>,
}

impl Budget {
    pub fn new(pulse: Pulse, time: Duration) -> Self {
        pulse.allow(time);
        Self { pulse, started: ThreadTime::now(), time, steps: Cell::new(0), spent: Cell::new(None) }
    }

    /// Answers QuickJS: whether to stop.
    pub fn charge(&self) -> bool {
        if self.spent().is_none() {
            self.steps.set(self.steps.get() + STEPS_PER_QUESTION);
            if self.steps.get() > limits::STEPS {
                self.spent.set(Some(Spent::Steps));
            } else if self.started.elapsed() > self.time {
                self.spent.set(Some(Spent::Time(self.time)));
            }
            self.pulse.allow(if self.spent().is_some() { GRACE } else { self.time });
        }
        self.spent().is_some()
    }

    pub fn spent(&self) -> Option<Spent> {
        self.spent.get()
    }
}
