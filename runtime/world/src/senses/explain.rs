//! Why an NPC does or does not see each target, for `npcc why` and the debugger.

use npcc_core::math::{atan2, ground_distance};
use npcc_core::model::{self, Point};
use serde::Serialize;

use super::candidates::Candidates;
use super::cone::{CHEST, Eye, chest};
use super::sight::{MAX_CANDIDATES, Sight};
use super::targets::{TYPE, Target};
use super::{SenseContext, Senses};
use crate::storage::batch::Batch;
use crate::storage::entities::{Player, entity_in};
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::simd::{SimdLevel, dispatch};
use crate::storage::spatial::Nearest;
use crate::values::Entity;

/// How many NPCs a report lists, besides any others that are seen.
const NEAREST_NPCS: usize = 5;

/// What one NPC's sight makes of every player, and of the nearest NPCs that its `targets` takes in.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SightReport {
    /// Nearest first.
    pub targets: Vec<Sighting>,
}

/// One target of a [`SightReport`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sighting {
    /// Who.
    pub entity: Entity,
    /// Where it stood before the tick.
    pub pos: Point,
    /// In metres, from eye to chest.
    pub distance: f32,
    /// How far off the heading it is, from 0 to 180 degrees.
    pub angle: f32,
    /// Whether it is seen, and why.
    #[serde(flatten)]
    pub verdict: SightVerdict,
}

/// The first test of sight that a target fails, or how it passes them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "verdict", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum SightVerdict {
    /// A ray reaches it on this tick.
    Seen,
    /// It gets no ray on this tick, and was seen on the last.
    StillSeen,
    /// The type has no sight, or a `maxRays` of 0.
    SightOff,
    /// The type has sight, but nothing reads it.
    SightUnused,
    /// `senses.only` passes over this relation.
    Filtered { relation: f32 },
    /// Farther than the range, which has been scaled by the target's visibility.
    OutOfRange { range: f32, visibility: f32 },
    /// More degrees off the heading than half the field of view of any cone that reaches so far.
    OutsideCone { half_fov: f32 },
    /// In less light than `minLight`.
    TooDark { light: f32, min_light: f32 },
    /// Sixteen other candidates are nearer.
    Outnumbered,
    /// The level is in the way.
    Hidden,
    /// The rays go to other candidates on this tick, and it was not seen on the last.
    AwaitingRay { candidates: usize, max_rays: usize },
    /// Above or below the cone that it is nearest to. All are degrees above the level, from the eye.
    OutsidePitch { elevation: f32, lowest: f32, highest: f32 },
}

impl Sighting {
    /// Whether it counts as seen. Without a seen list, the nearest that does is `sensed.target`.
    pub fn is_seen(&self) -> bool {
        matches!(self.verdict, SightVerdict::Seen | SightVerdict::StillSeen)
    }
}

/// The verdict as a phrase, such as `not seen: 21.3 m away, and the range is 18 m`.
impl std::fmt::Display for Sighting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", if self.is_seen() { "seen" } else { "not seen" }, self.reason())
    }
}

impl Sighting {
    /// The phrase after its colon.
    #[doc(hidden)]
    pub fn reason(&self) -> impl std::fmt::Display {
        std::fmt::from_fn(|f| self.write_reason(f))
    }

    fn write_reason(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { distance, angle, .. } = self;
        match self.verdict {
            SightVerdict::Seen => write!(f, "{distance:.1} m away, {angle:.0} degrees off its heading"),
            SightVerdict::StillSeen => write!(f, "{distance:.1} m away, and still in view from an earlier ray"),
            SightVerdict::SightOff => write!(f, "sight is off"),
            SightVerdict::SightUnused => write!(f, "nothing in the type reads sight"),
            SightVerdict::Filtered { relation } => write!(f, "senses.only passes over a relation of {relation}"),
            SightVerdict::OutOfRange { range, visibility: 1.0 } => {
                write!(f, "{distance:.2} m away, and the range is {range} m")
            }
            SightVerdict::OutOfRange { range, visibility } => {
                write!(f, "{distance:.2} m away, and the range is {range} m at a visibility of {visibility}")
            }
            SightVerdict::OutsideCone { half_fov } => {
                write!(f, "{angle:.1} degrees off its heading, and the cone reaches {half_fov}")
            }
            SightVerdict::OutsidePitch { elevation, lowest, highest } => {
                write!(f, "at an elevation of {elevation:.1} degrees, and the cone runs from {lowest} to {highest}")
            }
            SightVerdict::TooDark { light, min_light } => {
                write!(f, "in a light of {light:.2}, and minLight is {min_light}")
            }
            SightVerdict::Outnumbered => write!(f, "{MAX_CANDIDATES} other candidates are nearer"),
            SightVerdict::Hidden => write!(f, "{distance:.1} m away, but the level is in the way"),
            SightVerdict::AwaitingRay { candidates, max_rays } => {
                write!(f, "waiting for a ray, with {candidates} candidates and a maxRays of {max_rays}")
            }
        }
    }
}

impl Senses {
    /// What `perceive` is about to make of a lane's targets, with the level answering rays. It changes no state.
    pub(crate) fn explain(
        &self,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        settings: &model::Senses,
        players: &[Player],
    ) -> SightReport {
        let eye = Eye::in_lane(batch.state, lane, settings.sight.map_or(CHEST, |sight| sight.eye_height));
        let own = entity_in(batch.state, lane);
        let distance = |target: &Target| eye.distance_to(target.pos);

        let mut all = self.targets_with_allegiances(batch.ty, context, players);
        all.retain(|(target, _)| target.entity != own);
        all.sort_by(|(a, _), (b, _)| distance(a).total_cmp(&distance(b)).then(a.entity.cmp(&b.entity)));

        let candidates: Vec<Entity> = self.sight.as_ref().map_or(Vec::new(), |sight| {
            let nearest = &mut Nearest::default();
            dispatch!(SimdLevel::baseline(), simd => {
                let mut found = sight.search(simd, batch, context, lane, nearest);
                (0..found.count()).map(|rank| found.get(rank).entity).collect()
            })
        });
        let (mut report, mut npcs) = (SightReport::default(), 0);
        for (target, allegiance) in all {
            npcs += usize::from(!target.entity.is_player());
            let listed = target.entity.is_player() || npcs <= NEAREST_NPCS;
            if !listed && !candidates.contains(&target.entity) {
                continue;
            }
            let ([x, z], dx, dz) = (eye.heading, target.pos[0] - eye.pos[0], target.pos[2] - eye.pos[2]);
            let angle =
                if [dx, dz] == [0.0; 2] { 0.0 } else { atan2(dx * z - dz * x, dx * x + dz * z).abs().to_degrees() };
            let off = settings.sight.is_none() || settings.max_rays == 0;
            let verdict = if off { SightVerdict::SightOff } else { SightVerdict::SightUnused };
            let mut sighting =
                Sighting { entity: target.entity, pos: target.pos, distance: distance(&target), angle, verdict };
            if let Some(sight) = &self.sight {
                sighting.verdict = match candidates.iter().position(|&candidate| candidate == target.entity) {
                    Some(rank) => judge_candidate(sight, batch, context, lane, &target, rank, candidates.len()),
                    None => judge_other(sight, batch, context, lane, &target, allegiance, &sighting),
                };
            }
            if listed || sighting.is_seen() {
                report.targets.push(sighting);
            }
        }
        report
    }

    /// Every player, even an invisible one, and the indexed NPCs that a type watches.
    fn targets_with_allegiances(
        &self,
        own: usize,
        context: &SenseContext<'_>,
        players: &[Player],
    ) -> Vec<(Target, u32)> {
        let players = players.iter().map(|&Player { entity, pos, visibility, .. }| {
            (Target::new(entity, pos, visibility, context.level), PLAYER_ALLEGIANCE)
        });
        let watched = |ty| self.sight.as_ref().is_some_and(|sight| sight.watches(own, ty));
        let npcs = context.index.targets.layers.iter().skip(1).flat_map(|layer| {
            let indexes = (0..layer.grid.len()).filter(|&index| watched(layer.grid.word(TYPE, index) as usize));
            indexes.map(|index| (layer.get(index), layer.allegiance))
        });
        players.chain(npcs).collect()
    }
}

/// Whether the candidate of this rank is seen.
fn judge_candidate(
    sight: &Sight,
    batch: &Batch<'_>,
    context: &SenseContext<'_>,
    lane: usize,
    target: &Target,
    rank: usize,
    candidates: usize,
) -> SightVerdict {
    let (tracking, from) = (&sight.tracking, sight.vision.eye(batch.state, lane).pos);
    if tracking.turn(batch.state, lane, candidates).ray(rank).is_some() {
        let clear = context.level.is_none_or(|level| level.line_of_sight(from, chest(target.pos)));
        if clear { SightVerdict::Seen } else { SightVerdict::Hidden }
    } else if tracking.last_seen(batch.state, lane).any(|seen| seen == target.entity.reference as u32) {
        SightVerdict::StillSeen
    } else {
        SightVerdict::AwaitingRay { candidates, max_rays: tracking.max_rays }
    }
}

/// Why a target is no candidate.
fn judge_other(
    sight: &Sight,
    batch: &Batch<'_>,
    context: &SenseContext<'_>,
    lane: usize,
    target: &Target,
    allegiance: u32,
    sighting: &Sighting,
) -> SightVerdict {
    let (view, faction) = (sight.vision.view(batch.state, lane), context.factions.faction(batch.state, lane));
    let (Target { visibility, light, .. }, cones) = (*target, view.cones().iter().map(|cone| cone.settings));
    let reaching = cones.clone().filter(|cone| sighting.distance <= cone.range * visibility && visibility > 0.0);
    let facing = reaching.clone().filter(|cone| sighting.angle <= cone.fov / 2.0);
    let eye = sight.vision.eye(batch.state, lane).pos;
    let elevation =
        atan2(chest(target.pos)[1] - eye[1], ground_distance(eye, target.pos)).to_degrees().clamp(-90.0, 90.0);
    let miss = |[lowest, highest]: &[f32; 2]| (lowest - elevation).max(elevation - highest);
    let nearest = facing.map(|cone| cone.elevations()).min_by(|a, b| miss(a).total_cmp(&miss(b)));
    if !sight.passes_filter(context.factions, faction, allegiance) {
        return SightVerdict::Filtered { relation: context.factions.relation(faction, allegiance) };
    }
    match (reaching.map(|cone| cone.fov / 2.0).reduce(f32::max), nearest) {
        _ if sighting.distance < view.close_range * visibility => SightVerdict::Outnumbered,
        (None, _) => SightVerdict::OutOfRange {
            range: cones.map(|cone| cone.range).fold(0.0, f32::max) * visibility,
            visibility,
        },
        (Some(half_fov), None) => SightVerdict::OutsideCone { half_fov },
        (_, Some(span @ [lowest, highest])) if miss(&span) > 0.0 => {
            SightVerdict::OutsidePitch { elevation, lowest, highest }
        }
        _ if light < view.min_light => SightVerdict::TooDark { light, min_light: view.min_light },
        _ => SightVerdict::Outnumbered,
    }
}
