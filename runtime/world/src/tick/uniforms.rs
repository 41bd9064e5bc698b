//! The uniforms and tables that a type's kernels read on this tick.

use npcc_core::lane::TABLES;
use npcc_core::math::mix;
use npcc_core::program::Uniform;

use super::simulation::Globals;
use crate::storage::factions::FactionTable;
use crate::storage::route_props::RouteProps;

/// A kernel clamps each look-up to a table's last row, so there must be one.
const MIN_TABLE_WORDS: usize = 4;

#[derive(Default)]
pub(super) struct Uniforms {
    pub words: Vec<u32>,
    /// By uniform, the index in the table of poses of one that is a plane.
    pub planes: Vec<usize>,
    shared: Vec<f32>,
    constants: Vec<u32>,
}

impl Uniforms {
    pub fn set_constants(&mut self, constants: &[u32]) {
        self.constants = constants.to_vec();
        pad(&mut self.constants);
    }

    pub fn tables<'a>(
        &'a self,
        routes: &'a RouteProps,
        entities: &'a [u32],
        factions: &'a FactionTable,
    ) -> [&'a [u32]; TABLES] {
        let (relations, shared) = (bytemuck::cast_slice(&factions.relations), bytemuck::cast_slice(&self.shared));
        [&self.constants, routes.table(), entities, relations, shared]
    }
}

pub(super) fn tabulate_relations(globals: &mut Globals) {
    for entry in &mut globals.types {
        globals.state.factions.tabulate(entry.archetype.model(), &mut entry.factions);
        pad(&mut entry.factions.relations);
    }
}

pub(super) fn fill(globals: &mut Globals) {
    let state = &globals.state;
    for entry in &mut globals.types {
        let (model, program, uniforms) = (entry.archetype.model(), entry.archetype.program(), &mut entry.uniforms);
        let hour = model.schedule.as_ref().map_or(0.0, |schedule| state.clock.hour(schedule, state.tick));
        uniforms.shared.clear();
        uniforms.words.clear();
        for (index, uniform) in program.uniforms.iter().enumerate() {
            let shared =
                |fact: usize, allegiance| entry.shared[fact].map_or(0.0, |fact| state.shared.get((fact, allegiance)));
            uniforms.words.push(match *uniform {
                Uniform::Tick => state.tick as u32,
                Uniform::RandomKey => mix(&[state.seed, state.tick]) as u32,
                Uniform::Reach => match globals.level {
                    Some(_) if model.movement.fly > 0.0 => f32::MAX / 2.0,
                    Some(_) => model.movement.height,
                    None => f32::MAX,
                }
                .to_bits(),
                Uniform::LevelVersion => state.navigation.level_version(),
                Uniform::EntityBase => globals.poses.base(),
                Uniform::Plane(_) => globals.poses.plane_base(uniforms.planes[index]),
                Uniform::Allegiances => entry.factions.width as u32,
                Uniform::WorldFact(fact) => shared(fact, 0).to_bits(),
                Uniform::FactionFact(fact) => {
                    let start = uniforms.shared.len();
                    uniforms
                        .shared
                        .extend(entry.factions.allegiances.iter().map(|&allegiance| shared(fact, allegiance)));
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
        pad(&mut uniforms.shared);
    }
}

fn pad<T: Clone + Default>(table: &mut Vec<T>) {
    table.resize(table.len().max(MIN_TABLE_WORDS), T::default());
}
