//! The uniforms and tables that a type's kernels read on this tick.

use npcc_core::lane::TABLES;
use npcc_core::math::mix;
use npcc_core::program::Uniform;

use crate::navigation;
use crate::world::Common;

/// The fewest words in a table.
const LEAST: usize = 4;

#[derive(Default)]
pub(crate) struct Feed {
    pub uniforms: Vec<u32>,
    /// By the type's faction and then by allegiance.
    relations: Vec<f32>,
    allegiances: usize,
    shared: Vec<f32>,
    constants: Vec<u32>,
}

impl Feed {
    pub fn tables<'a>(&'a self, common: &'a Common) -> [&'a [u32]; TABLES] {
        let (relations, shared) = (bytemuck::cast_slice(&self.relations), bytemuck::cast_slice(&self.shared));
        [&self.constants, common.routes.table(), common.poses.table(), relations, shared]
    }

    /// What one of the type's factions makes of an allegiance.
    pub fn relation(&self, faction: usize, allegiance: u32) -> f32 {
        self.relations.get(faction * self.allegiances + allegiance as usize).copied().unwrap_or(0.0)
    }
}

pub(super) fn prepare(common: &mut Common) {
    let level_version = navigation::level_version(common);
    let state = &common.state;
    for entry in &mut common.types {
        let (model, program, feed) = (entry.blueprint.model(), entry.blueprint.program(), &mut entry.feed);
        if common.relations_stale {
            feed.allegiances = state.factions.allegiance_count();
            state.factions.tabulate(model, &entry.allegiances, &mut feed.relations);
            pad(&mut feed.relations);
            feed.constants.clone_from(&program.constants);
            pad(&mut feed.constants);
        }
        let hour = model.schedule.as_ref().map_or(0.0, |schedule| state.clock.hour(schedule, state.tick));
        feed.shared.clear();
        feed.uniforms.clear();
        for uniform in &program.uniforms {
            let shared =
                |fact: usize, allegiance| entry.shared[fact].map_or(0.0, |fact| state.shared.get((fact, allegiance)));
            feed.uniforms.push(match *uniform {
                Uniform::Tick => state.tick as u32,
                Uniform::RandomKey => mix(&[state.seed, state.tick]) as u32,
                Uniform::Reach => if common.level.is_some() { model.movement.height } else { f32::MAX }.to_bits(),
                Uniform::LevelVersion => level_version,
                Uniform::EntityBase => common.poses.base(),
                Uniform::Allegiances => feed.allegiances as u32,
                Uniform::WorldFact(fact) => shared(fact, 0).to_bits(),
                Uniform::FactionFact(fact) => {
                    let start = feed.shared.len();
                    feed.shared.extend(entry.allegiances.iter().map(|&allegiance| shared(fact, allegiance)));
                    start as u32
                }
                Uniform::ScheduleHour => hour.to_bits(),
                Uniform::ScheduleEntry => model.schedule.as_ref().map_or(0, |schedule| {
                    // Before the day's first entry, the last of the day before is in force.
                    let entries = &schedule.entries;
                    entries.iter().rposition(|entry| entry.from <= hour).unwrap_or(entries.len() - 1) as u32
                }),
            });
        }
        pad(&mut feed.shared);
    }
    common.relations_stale = false;
}

fn pad<T: Clone + Default>(table: &mut Vec<T>) {
    table.resize(table.len().max(LEAST), T::default());
}
