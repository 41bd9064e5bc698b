//! Who walks the route: what a type would say in its `movement` and `crossings`.

use std::collections::BTreeSet;
use std::sync::Arc;

use npcc_core::diagnostic::{did_you_mean, list};
use npcc_nav::{Agent, Body, Level, Permits, Walkable};

use super::{above_zero, not_negative};
use crate::exit::{Failure, Outcome};

/// As in a type's `crossings`.
const MAX_CROSSINGS: usize = u16::BITS as usize;

#[derive(clap::Args)]
#[group(id = "walker")]
pub struct Flags {
    /// The radius of the body, in metres
    #[arg(long, value_parser = not_negative, default_value_t = Body::default().radius)]
    radius: f32,
    /// The height of the body, in metres
    #[arg(long, value_parser = not_negative, default_value_t = Body::default().height)]
    height: f32,
    /// Hover this many metres above the floor, over rises and drops as tall
    #[arg(long, value_name = "METRES", value_parser = not_negative, default_value_t = 0.0)]
    fly: f32,
    /// Keep out of the light
    #[arg(long)]
    stealth: bool,
    /// What a metre of a kind of area costs, as in mud=3, or water=false to keep out; may be repeated
    #[arg(long = "area", value_name = "KIND=COST", value_parser = area)]
    areas: Vec<(Arc<str>, Option<f32>)>,
    /// A kind of link or door that may be used, and the metres that it adds, as in ladder or door=2; may be repeated
    #[arg(long = "crossing", value_name = "KIND[=COST]", value_parser = crossing)]
    crossings: Vec<(Arc<str>, f32)>,
}

#[derive(Clone)]
pub struct Walker {
    pub agent: Agent,
    pub crossings: Vec<(Arc<str>, f32)>,
}

impl Walker {
    pub fn new(flags: &Flags, level: &Level) -> Outcome<Self> {
        if flags.crossings.len() > MAX_CROSSINGS {
            return Err(Failure::Unable(format!("--crossing may be given at most {MAX_CROSSINGS} times")));
        }
        flags.areas.iter().try_for_each(|(kind, _)| check_kind("--area", kind, &area_kinds(level)))?;
        flags.crossings.iter().try_for_each(|(kind, _)| check_kind("--crossing", kind, &crossing_kinds(level)))?;
        let body = Body::new(flags.radius, flags.height).with_stealth(flags.stealth).with_fly(flags.fly);
        Ok(Self { agent: Agent { body, areas: flags.areas.as_slice().into() }, crossings: flags.crossings.clone() })
    }

    pub fn with_body(&self, change: impl FnOnce(&mut Body)) -> Self {
        let mut other = self.clone();
        change(&mut other.agent.body);
        other
    }

    pub fn on<'a>(&'a self, level: &'a Level) -> Walkable<'a> {
        let mut walkable = level.walkable_for(&self.agent);
        walkable.permit(&self.crossings, Permits { kinds: u16::MAX, ..Permits::default() });
        walkable
    }

    pub fn may_cross(&self, kind: &str) -> bool {
        self.crossings.iter().any(|(listed, _)| **listed == *kind)
    }

    pub fn avoids(&self, kind: &str) -> bool {
        self.agent.areas.iter().any(|(listed, cost)| **listed == *kind && cost.is_none())
    }

    /// The same, with as many more of a level's kinds of link and door as it has room for.
    pub fn crossing_all(&self, level: &Level) -> Self {
        // Each adds a kilometre, so that a route uses as few as it can.
        let others =
            crossing_kinds(level).into_iter().filter(|kind| !self.may_cross(kind)).map(|kind| (kind.into(), 1000.0));
        Self {
            agent: self.agent.clone(),
            crossings: self.crossings.iter().cloned().chain(others).take(MAX_CROSSINGS).collect(),
        }
    }
}

fn area_kinds(level: &Level) -> BTreeSet<&str> {
    level.terrain_kinds().chain(level.areas().map(|(_, area)| &*area.kind)).collect()
}

fn crossing_kinds(level: &Level) -> BTreeSet<&str> {
    level.links().filter_map(|(id, _)| level.link_kind(id)).chain(level.doors().map(|(_, door)| &*door.kind)).collect()
}

fn check_kind(flag: &str, kind: &str, known: &BTreeSet<&str>) -> Outcome {
    if known.contains(kind) {
        return Ok(());
    }
    let help = did_you_mean(kind, known.iter().copied()).map_or(String::new(), |help| format!("; {help}"));
    Err(Failure::Unable(format!(
        "{flag}: the level has no kind {kind} (it has: {}){help}",
        list(known.iter().copied())
    )))
}

fn area(text: &str) -> Result<(Arc<str>, Option<f32>), String> {
    let expected = || "expected a kind with a cost above 0 or false, such as mud=3 or water=false".to_owned();
    match text.rsplit_once('=').ok_or_else(expected)? {
        (kind, "false") => Ok((kind.into(), None)),
        (kind, cost) => Ok((kind.into(), Some(above_zero(cost).map_err(|_| expected())?))),
    }
}

fn crossing(text: &str) -> Result<(Arc<str>, f32), String> {
    let (kind, cost) = text.rsplit_once('=').unwrap_or((text, "0"));
    Ok((kind.into(), not_negative(cost)?))
}
