//! One tick: a little serial work, every batch through sense, kernel and move while it is in cache,
//! and then what the batches left in their outboxes, in order.
//!
//! This is the one module that names every feature. It assembles them into a type, holds their state, and hands each
//! the parts of the world that it needs.

pub(crate) mod archetype;
mod batch;
mod deliver;
pub(crate) mod doors;
pub(crate) mod explain;
mod lifecycle;
mod messages;
mod outbox;
pub(crate) mod profile;
mod publish;
mod ranking;
mod records;
mod serve;
mod shoving;
pub(crate) mod simulation;
mod sleep;
pub(crate) mod state;
mod uniforms;
mod workers;

use npcc_nav::FloatMode;

use crate::movement::controllers::Controller;
use crate::movement::navigation::{Askers, RouteService};
use crate::senses::{Ray, SensedType, Stimuli};
use crate::society::groups::{GroupContext, Groups};
use crate::society::signals;
use explain::Watch;
use outbox::Outbox;
use profile::Phase;
use simulation::{Globals, Simulation};

/// Answers a tick's sight rays.
pub(crate) type CastRays<'a> = &'a mut dyn FnMut(&[Ray], &mut [bool]);

impl Simulation {
    pub fn tick(&mut self, cast: Option<CastRays<'_>>) {
        let mode = FloatMode::set();
        let Some(cast) = cast else {
            return self.with_crew(|it| {
                it.timed(Phase::Prepare, Self::prepare);
                it.finish_tick();
            });
        };
        self.with_crew(|it| {
            it.timed(Phase::Prepare, Self::prepare);
            it.for_each_batch(|_| true, batch::collect_rays);
        });
        self.answer_rays(|rays, clear| mode.as_the_host_had_it(|| cast(rays, clear)));
        self.with_crew(Self::finish_tick);
    }

    fn finish_tick(&mut self) {
        // Group rules read what all members sensed, so types with groups sense in a pass of their own.
        if self.globals.types.iter().any(|entry| entry.archetype.groups.is_some()) {
            self.for_each_batch(|archetype| archetype.groups.is_some(), batch::sense);
            self.timed(Phase::Groups, Self::run_group_rules);
        }
        self.for_each_batch(|_| true, batch::run);
        self.apply_shoves();
        self.timed(Phase::Events, Self::deliver_effects);
        self.timed(Phase::Queries, Self::serve_queries);
        self.timed(Phase::Routes, Self::serve_routes);
        self.globals.has_host_rays = false;
        self.globals.state.roster.finish_retiring();
        self.globals.state.tick += 1;
    }

    fn prepare(&mut self) {
        self.events.clear();
        self.ignored.clear();
        self.globals.watch.iter().for_each(Watch::before_tick);
        self.announce_doors();
        self.remove_departed();
        self.compact();
        for (outboxes, population) in self.outboxes.iter_mut().zip(&self.populations) {
            outboxes.resize_with(population.batches.len(), Outbox::default);
        }
        let npcs = self.row_count();
        let layouts = self.globals.types.iter().map(|entry| &entry.archetype.layout);
        self.globals.routes.sweep(npcs, layouts.zip(&mut self.populations));
        if !std::mem::replace(&mut self.caches.knows_waiting_events, true) {
            let Globals { state, directory, types, .. } = &self.globals;
            state.custom_events.remind((directory, &mut self.populations), |ty| &types[ty].archetype.custom_events);
        }
        self.take_back_shoves();
        self.apply_awake_limit();
        self.apply_messages();
        signals::sort(&mut self.globals.state.signals);
        if !std::mem::replace(&mut self.caches.has_relations, true) {
            uniforms::tabulate_relations(&mut self.globals);
        }
        self.globals.mail.rebuild(&self.globals.state.mail, &self.globals.directory);
        self.build_indexes();
        self.publish();
        self.choose_resting_types();
        uniforms::fill(&mut self.globals);
    }

    /// A type of things that nothing can change on this tick is left alone.
    fn choose_resting_types(&mut self) {
        let Globals { types, state, watch, directory, .. } = &mut self.globals;
        let watched = watch.as_ref().and_then(|watch| directory.locate_facts(watch.npc).ok());
        for (ty, entry) in types.iter_mut().enumerate() {
            let must_forget = state.roster.any_retiring() && !entry.archetype.entity_columns.is_empty();
            let is_stirred = std::mem::take(&mut entry.is_touched) && entry.archetype.model().gone.is_some();
            entry.rests =
                entry.archetype.is_inert && !must_forget && !is_stirred && watched.is_none_or(|at| at.ty != ty);
        }
    }

    /// Indexes where everyone is, since a worker cannot read another's batch.
    fn build_indexes(&mut self) {
        let Globals { state, types, level, simd, senses, watch, headings, layers, .. } = &mut self.globals;
        let (populations, crew) = (&self.populations, self.workers.crew);
        let sensed = types.iter().zip(populations).map(|(entry, population)| SensedType {
            senses: &entry.archetype.senses,
            factions: &entry.factions,
            population,
            is_thing: entry.archetype.model().is_thing,
        });
        let stimuli = Stimuli {
            simd: *simd,
            players: &state.roster.players,
            visibility: &state.visibility,
            noises: &state.noises,
            level: level.as_ref(),
            is_explained: watch.is_some(),
        };
        let avoiders = types.iter().map(|entry| entry.archetype.avoidance.as_ref()).zip(populations);
        crew.join(|| senses.rebuild(sensed, &stimuli), || layers.rebuild(avoiders, &state.roster.players, *simd, crew));
        headings.rebuild(
            types.iter().map(|entry| (&entry.archetype.queries, entry.archetype.model().is_thing)),
            &state.roster,
            populations,
        );
        for (ty, (entry, population)) in types.iter_mut().zip(populations).enumerate() {
            if let Some(flock) = entry.archetype.controller.as_ref().and_then(Controller::flock) {
                flock.find_neighbours(ty, population, &mut entry.flock, *simd, crew);
            }
        }
    }

    fn answer_rays(&mut self, cast: impl FnOnce(&[Ray], &mut [bool])) {
        let (rays, clear) = (&mut self.caches.rays, &mut self.globals.clear_rays);
        rays.clear();
        for Outbox { requests, .. } in self.outboxes.iter_mut().flatten() {
            requests.first_ray = rays.len();
            rays.append(&mut requests.rays);
        }
        clear.clear();
        clear.resize(rays.len(), false);
        if !rays.is_empty() {
            cast(rays, clear);
        }
        self.globals.has_host_rays = true;
    }

    fn run_group_rules(&mut self) {
        for (ty, population) in self.populations.iter_mut().enumerate() {
            let mut groups = std::mem::take(&mut self.globals.state.types[ty].groups);
            match self.globals.group_context(ty) {
                Some(context) => groups.think(&context, population, &mut self.caches.groups),
                None => groups = Groups::default(),
            }
            self.globals.state.types[ty].groups = groups;
        }
    }

    fn serve_routes(&mut self) {
        let npcs = self.count_where(|entry| !entry.archetype.model().is_thing);
        let Globals { state, level: Some(level), directory, types, .. } = &mut self.globals else { return };
        for outbox in self.outboxes.iter_mut().flatten() {
            state.navigation.enqueue(&mut outbox.requests.routes);
        }
        let service = RouteService::new(&mut state.navigation, &mut self.caches.navigation, state.tick, npcs);
        let navigation_of = &|ty: usize| &types[ty].archetype.navigation;
        service.serve(Askers { level, directory, navigation_of }, &mut self.populations, self.workers.crew);
    }
}

impl Globals {
    /// None for a type with no group.
    fn group_context(&self, ty: usize) -> Option<GroupContext<'_>> {
        let entry = &self.types[ty];
        let archetype = &*entry.archetype;
        Some(GroupContext {
            columns: archetype.groups.as_ref()?,
            model: archetype.model().group.as_ref()?,
            program: archetype.program().group.as_ref()?,
            code: archetype.compiled.group_code.as_ref()?,
            role: archetype.program().role,
            factions: &entry.factions,
            poses: &self.poses,
            uniforms: &entry.uniforms.words,
            tables: self.tables(entry),
            tick: self.state.tick,
        })
    }
}
