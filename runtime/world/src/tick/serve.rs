//! Serving queries and finds, type by type, once every batch has run.

use npcc_core::lane::Cells;
use npcc_core::model::Point;

use super::simulation::{Globals, Simulation};
use crate::queries::{Claims, FindContext, QueryContext};
use crate::storage::entities::sparse_get;
use crate::values::Entity;

impl Simulation {
    pub(super) fn serve_queries(&mut self) {
        let Globals { state, types, level, routes, simd, directory, watch, poses, .. } = &mut self.globals;
        let (caches, level) = (&mut self.caches, level.as_ref());
        let watched = watch.as_ref().and_then(|watch| Some((watch, directory.locate_facts(watch.npc).ok()?)));
        let context = QueryContext { level, seed: state.seed, tick: state.tick };
        let (players, visibility) = (&state.roster.players, &state.visibility);
        let visibility = |entity: Entity| match entity.is_player() {
            true => directory.player_index(entity).map_or(1.0, |index| players[index].visibility),
            false => sparse_get(visibility, entity).copied().unwrap_or(1.0),
        };

        for (ty, entry) in types.iter().enumerate().filter(|(_, entry)| !entry.archetype.queries.is_empty()) {
            let (archetype, queries) = (&entry.archetype, &entry.archetype.queries);
            let watched = watched.filter(|(_, location)| location.ty == ty);
            let waiting = self.outboxes[ty].iter().flat_map(|outbox| outbox.requests.queries.waiting());
            let explained = watched.iter().flat_map(|_| 0..archetype.model().queries.len());
            for sought in waiting.chain(explained).filter_map(|query| queries.sought(query)) {
                caches.sites.prepare(sought, &self.populations, directory, poses);
            }

            let sees = |state: &[Cells], lane: usize, entity: Entity, pos: Point| {
                archetype.senses.would_see(state, lane, pos, visibility(entity), level)
            };
            let finds = FindContext {
                simd: *simd,
                sites: &caches.sites,
                uniforms: &entry.uniforms.words,
                tables: entry.uniforms.tables(routes, &[], &entry.factions),
                sees: &sees,
            };
            let claims = &mut Claims { ledger: &mut caches.ledger, poses, given_up: &mut state.given_up, directory };
            let population = &mut self.populations[ty];
            queries.serve((context, finds), population, &mut self.outboxes[ty], claims, &mut caches.queries);
            if let Some((watch, location)) = watched {
                watch.after_serving(|kernels| {
                    queries.find_notes((context, finds), population.row(location.row), kernels, claims)
                });
            }
        }
    }
}
