//! Which planes the table of poses has, and where each type's words for them come from.

use npcc_core::lane::Column;
use npcc_core::model::{Behavior, FactKind};
use npcc_core::program::{Plane, Uniform, body};

use crate::queries::{ClaimPlanes, Ledger};
use crate::storage::columns::mask;
use crate::tick::archetype::Archetype;
use crate::tick::simulation::TypeEntry;

/// A plane, by the names that types agree on.
#[derive(PartialEq)]
pub(super) enum PlaneSpec {
    Has(String),
    Fact {
        owner: String,
        name: String,
        axis: u8,
        kind: FactKind,
    },
    Heading(u8),
    Light,
    /// The ledger keeps these three for each name of a claim. See [`ClaimPlanes`].
    ClaimCount(String),
    ClaimedBy(String),
    LatestHold(String),
}

/// Where an entity's word in a plane comes from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Constant(u32),
    Column(Column),
    /// A column whose entity may have been removed since the last tick.
    Entity(Column),
    Light,
}

/// What is copied of one type's entities, and when.
pub(super) struct TypePlan {
    /// Each with its plane. Those that are constant come last, from `varying` on.
    pub sources: Vec<(usize, Source)>,
    varying: usize,
    pub upkeep: Upkeep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Upkeep {
    OnChange,
    /// Only those that a reader may be holding need be copied.
    WhenHeld,
    Always,
}

/// Lists the planes that any type reads, and tells the types and the ledger where theirs are.
pub(super) fn assign(types: &mut [TypeEntry], ledger: &mut Ledger) -> Vec<PlaneSpec> {
    let mut planes = Vec::new();
    let mut plane = |spec: PlaneSpec| {
        planes.iter().position(|known| *known == spec).unwrap_or_else(|| {
            planes.push(spec);
            planes.len() - 1
        })
    };
    ledger.names.clear();
    for entry in types {
        let (model, program) = (entry.archetype.model(), entry.archetype.program());
        let of_uniform =
            |uniform: &Uniform| if let Uniform::Plane(it) = *uniform { plane(PlaneSpec::of(it, model)) } else { 0 };
        entry.uniforms.planes = program.uniforms.iter().map(of_uniform).collect();
        for name in &model.claims {
            let specs = [PlaneSpec::ClaimCount, PlaneSpec::ClaimedBy, PlaneSpec::LatestHold];
            let [count, claimed_by, latest] = specs.map(|spec| plane(spec(name.clone())));
            if ledger.names.iter().all(|known| known.latest != latest) {
                ledger.names.push(ClaimPlanes { name: name.as_str().into(), latest, count, claimed_by });
            }
        }
    }
    planes
}

/// Each plane's index and source for a type, or with none, for players without facts.
pub(super) fn sources(planes: &[PlaneSpec], archetype: Option<&Archetype>) -> Vec<(usize, Source)> {
    planes.iter().enumerate().filter_map(|(index, plane)| Some((index, plane.source(archetype)?))).collect()
}

impl PlaneSpec {
    fn of(plane: Plane, model: &Behavior) -> Self {
        match plane {
            Plane::Has(id) => Self::Has(model.traits[id].name.clone()),
            Plane::Fact(id, fact, axis) => {
                let (name, kind) = model.traits[id].fields[fact].clone();
                Self::Fact { owner: model.traits[id].name.clone(), name, axis, kind }
            }
            Plane::Heading(axis) => Self::Heading(axis),
            Plane::Light => Self::Light,
            Plane::Claims(name) => Self::ClaimCount(model.claims[name].clone()),
            Plane::ClaimedBy(name) => Self::ClaimedBy(model.claims[name].clone()),
        }
    }

    pub fn holds_entities(&self) -> bool {
        matches!(self, Self::Fact { kind: FactKind::Entity, .. })
    }

    /// The word that a kernel reads for no entity.
    pub fn default_word(&self) -> u32 {
        match self {
            Self::Fact { axis, kind, .. } => kind.default_word(usize::from(*axis)),
            // It faces +Z, which is an x of 0 and a z of 1.
            Self::Heading(axis) => f32::from(*axis).to_bits(),
            _ => 0,
        }
    }

    /// The ledger's planes have none, since it fills them itself.
    fn source(&self, archetype: Option<&Archetype>) -> Option<Source> {
        let bearer = |name: &str| archetype.filter(|archetype| archetype.model().own_trait(name).is_some());
        Some(match self {
            Self::Has(name) => Source::Constant(mask(bearer(name).is_some())),
            Self::Fact { owner, name, axis, .. } => {
                let column = bearer(owner)
                    .and_then(|it| it.program().facts[it.model().facts.iter().position(|fact| fact.name == *name)?]);
                match column {
                    Some(column) if self.holds_entities() => Source::Entity(column),
                    Some(column) => Source::Column(column + Column::from(*axis)),
                    None => Source::Constant(self.default_word()),
                }
            }
            Self::Heading(axis) => Source::Column(body::HEADING_X + Column::from(*axis)),
            Self::Light => Source::Light,
            Self::ClaimCount(_) | Self::ClaimedBy(_) | Self::LatestHold(_) => return None,
        })
    }
}

impl TypePlan {
    /// A type `is_reached` if a kernel can come to its entities by a find or through another entity's facts.
    pub fn new(archetype: &Archetype, planes: &[PlaneSpec], is_reached: bool) -> Self {
        let mut sources = sources(planes, Some(archetype));
        sources.sort_by_key(|(_, source)| matches!(source, Source::Constant(_)));
        let model = archetype.model();
        let drifts = model.facts.iter().enumerate().any(|(id, fact)| fact.kind.has_rate() && model.is_public(id));
        let upkeep = match model.is_thing {
            true if !drifts => Upkeep::OnChange,
            false if !is_reached => Upkeep::WhenHeld,
            _ => Upkeep::Always,
        };
        Self { varying: sources.partition_point(|(_, source)| !matches!(source, Source::Constant(_))), sources, upkeep }
    }

    pub fn varying_sources(&self) -> &[(usize, Source)] {
        &self.sources[..self.varying]
    }
}
