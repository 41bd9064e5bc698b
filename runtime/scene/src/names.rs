//! The ids that a scene gives to a world's entities.
//!
//! A troop's members have consecutive numbers, so a million of them need one entry and no strings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use npcc_runtime::{Entity, World};
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct EntityNames {
    /// All that were ever spawned, by rising number, since events can name an entity that has gone.
    troops: Vec<Troop>,
    /// The latest troop with each id.
    #[serde(skip)]
    latest: BTreeMap<Arc<str>, usize>,
    /// By rising number, shared between the copies that rewinding keeps.
    #[serde(skip)]
    handles: Arc<Vec<Entity>>,
    /// The numbers of those among `handles` that have gone.
    #[serde(skip)]
    removed: BTreeSet<u32>,
    /// The level's doors, by rising number.
    #[serde(skip)]
    doors: Arc<[(Entity, Arc<str>)]>,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
struct Troop {
    id: Arc<str>,
    first: u32,
    /// None for a lone entity, whose id has no index.
    count: Option<u32>,
}

/// An entity's id, which prints without being built.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Lone(&'a str),
    Member(&'a str, u32),
    /// One that a game's snapshot brought along.
    Unnamed(u32),
}

impl EntityNames {
    /// The names that a game gave. Where two share one, the later has its number added.
    pub fn given_by_host(world: &World) -> Self {
        let mut taken = BTreeSet::new();
        let troops = world.namings().map(|naming| {
            let (first, count) = (naming.first.id(), naming.count);
            let is_repeat = world.contains(naming.first) && count.is_none() && !taken.insert(&naming.name);
            Troop {
                id: if is_repeat { format!("{}#{first}", naming.name).into() } else { naming.name.clone() },
                first,
                count,
            }
        });
        Self { troops: troops.collect(), ..Self::default() }
    }

    /// Tells a world the names from this number on, for its recording.
    pub(crate) fn give_to(&self, world: &mut World, from: u32) {
        for Troop { id, first, count } in &self.troops[self.troops.partition_point(|troop| troop.first < from)..] {
            // Only the number of a troop's first member matters, and that member may have gone.
            let entity = self.numbered(*first).or(Entity::from_bits(u64::from(*first) << 32 | 1));
            // One that has gone needs no name, and one whose id is too long keeps its number.
            let _ = entity.map(|entity| world.set_troop_name(entity, id, *count));
        }
    }

    /// Names entities that have just been spawned one after another.
    pub(crate) fn add(&mut self, id: &Arc<str>, is_troop: bool, entities: &[Entity]) {
        let Some(first) = entities.first() else { return };
        self.latest.insert(id.clone(), self.troops.len());
        self.troops.push(Troop { id: id.clone(), first: first.id(), count: is_troop.then_some(entities.len() as u32) });
        Arc::make_mut(&mut self.handles).extend(entities);
    }

    /// Takes note that an entity has gone. It need not be one that has a name.
    pub(crate) fn remove(&mut self, entity: Entity) {
        self.removed.extend(self.numbered(entity.id()).map(Entity::id));
    }

    /// Names the doors of the world's level.
    pub fn note_doors(&mut self, world: &World) {
        let doors = || {
            world
                .level()
                .into_iter()
                .flat_map(|level| level.doors())
                .filter_map(|(id, door)| Some((world.door_entity(id)?, &door.name)))
        };
        if !doors().eq(self.doors.iter().map(|(entity, name)| (*entity, name))) {
            self.doors = doors().map(|(entity, name)| (entity, name.clone())).collect();
        }
    }

    /// Fills in what a snapshot leaves out.
    pub fn attach(&mut self, world: &World) {
        self.note_doors(world);
        let mut handles: Vec<Entity> = world.npcs().map(|npc| npc.entity()).chain(world.players()).collect();
        handles.sort_unstable();
        self.handles = Arc::new(handles);
        let mut troops: Vec<_> = self.troops.iter().enumerate().collect();
        // A game may give a name again while its last bearer is here, or once that has gone.
        troops.sort_by_key(|(_, troop)| {
            troop.count.is_some() || self.handles.binary_search_by_key(&troop.first, |entity| entity.id()).is_ok()
        });
        self.latest = troops.into_iter().map(|(index, troop)| (troop.id.clone(), index)).collect();
        self.removed.clear();
    }

    /// Those present that `id` names: one entity, or all of a troop.
    pub fn all(&self, id: &str) -> Vec<Entity> {
        let troop = self.troop(id).map(|troop| troop.first..troop.first.saturating_add(troop.count.unwrap_or(1)));
        let present: Vec<Entity> = troop.into_iter().flat_map(|numbers| self.within(numbers)).collect();
        if present.is_empty() { self.one(id).into_iter().collect() } else { present }
    }

    /// The one that `id` names, if it is present: as `guard`, as `mob.12`, as a door, or by number as `#7`.
    pub fn one(&self, id: &str) -> Option<Entity> {
        let lone = self.troop(id).filter(|troop| troop.count.is_none()).and_then(|troop| self.numbered(troop.first));
        let member = || {
            let (troop, index) = split_member(id)?;
            let troop = self.troop(troop).filter(|troop| troop.count.is_some_and(|count| index < count))?;
            self.numbered(troop.first.checked_add(index)?)
        };
        let door = || self.doors.iter().find(|(_, name)| **name == *id).map(|&(door, _)| door);
        lone.or_else(member).or_else(door).or_else(|| self.numbered(id.strip_prefix('#')?.parse().ok()?))
    }

    /// An id of a new entity or troop that someone present already has.
    pub(crate) fn clash(&self, id: &str, count: Option<u32>) -> Option<String> {
        if !self.all(id).is_empty() {
            return Some(id.to_owned());
        }
        let prefix = format!("{id}.");
        let from = (std::ops::Bound::Included(&*prefix), std::ops::Bound::Unbounded);
        let mut alike =
            self.latest.range::<str, _>(from).map(|(other, _)| &**other).take_while(|other| other.starts_with(&prefix));
        let is_member =
            |other: &str| split_member(other).is_some_and(|(troop, index)| troop == id && Some(index) < count);
        alike.find(|other| is_member(other) && self.one(other).is_some()).map(str::to_owned)
    }

    /// The entity with this number in spawn order, if it is present.
    pub fn numbered(&self, number: u32) -> Option<Entity> {
        self.within(number..number.saturating_add(1)).next()
    }

    pub fn name(&self, entity: Entity) -> Name<'_> {
        let number = entity.id();
        if let Ok(index) = self.doors.binary_search_by_key(&number, |(door, _)| door.id()) {
            return Name::Lone(&self.doors[index].1);
        }
        let troop = self.troops[..self.troops.partition_point(|troop| troop.first <= number)].last();
        match troop.map(|troop| (&*troop.id, number.wrapping_sub(troop.first), troop.count)) {
            Some((id, 0, None)) => Name::Lone(id),
            Some((id, index, Some(count))) if index < count => Name::Member(id, index),
            _ => Name::Unnamed(number),
        }
    }

    /// How many NPCs and players are present.
    pub fn present(&self) -> usize {
        self.handles.len() - self.removed.len()
    }

    /// Changes whenever a name is added.
    pub fn troops(&self) -> impl Hash {
        &self.troops
    }

    /// The ids of lone entities and of troops.
    pub fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        self.latest.keys().map(|id| &**id)
    }

    fn troop(&self, id: &str) -> Option<&Troop> {
        self.latest.get(id).map(|&index| &self.troops[index])
    }

    fn within(&self, numbers: Range<u32>) -> impl Iterator<Item = Entity> {
        let from = self.handles[self.handles.partition_point(|entity| entity.id() < numbers.start)..].iter().copied();
        from.take_while(move |entity| entity.id() < numbers.end).filter(|entity| !self.removed.contains(&entity.id()))
    }
}

/// `mob.12` as `mob` and 12.
pub fn split_member(id: &str) -> Option<(&str, u32)> {
    let (troop, digits) = id.rsplit_once('.')?;
    let index: u32 = digits.parse().ok()?;
    (index.to_string() == digits).then_some((troop, index))
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lone(id) => out.write_str(id),
            Self::Member(id, index) => write!(out, "{id}.{index}"),
            Self::Unnamed(number) => write!(out, "#{number}"),
        }
    }
}

impl Serialize for Name<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Name<'_> {
    pub fn is_lone(self) -> bool {
        matches!(self, Self::Lone(_))
    }

    /// Whether `id` is its own or its troop's.
    pub fn answers_to(self, id: &str) -> bool {
        match self {
            Self::Lone(own) => own == id,
            Self::Member(troop, index) => troop == id || split_member(id) == Some((troop, index)),
            Self::Unnamed(_) => false,
        }
    }
}
