//! Where two snapshots part, for hunting a desync.

use std::collections::HashMap;

use cbor4ii::core::Value as Tree;

use super::container;
use super::npc_table::NpcTable;
use super::schema::Holds;
use super::snapshot::{Contents, FORMAT, STATE, Snapshot};
use crate::values::{Entity, Result};

const ABSENT: &str = "absent";

/// The first thing in which two snapshots differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The NPC and the name of its type, unless the difference is in the world around them.
    pub npc: Option<(Entity, String)>,
    /// Such as `pos.x`, `fact.hp` or `roster.players[0].pos[2]`.
    pub field: String,
    /// Its value in each snapshot, as text.
    pub values: [String; 2],
}

impl Difference {
    fn in_world(field: impl Into<String>, values: [impl ToString; 2]) -> Self {
        Self { npc: None, field: field.into(), values: values.map(|value| value.to_string()) }
    }
}

impl Snapshot {
    /// Looks at the tick, then at each NPC in order, then at the rest of the world. Host data is not compared.
    ///
    /// # Errors
    /// If either is damaged.
    pub fn first_difference(&self, other: &Self) -> Result<Option<Difference>> {
        let (ours, theirs) = match (self.contents()?, other.contents()?) {
            (Some(ours), Some(theirs)) => (ours, theirs),
            (None, None) => return Ok(None),
            (ours, theirs) => {
                return Ok(Some(Difference::in_world("NPC section", [ours, theirs].map(|it| presence(it.is_some())))));
            }
        };
        let both = [&ours, &theirs];
        let ticks = both.map(|contents| contents.state.tick);
        let types = both.map(|contents| contents.tables.iter().map(|table| &*table.schema.name).collect::<Vec<_>>());
        if ticks[0] != ticks[1] {
            return Ok(Some(Difference::in_world("tick", ticks)));
        }
        if types[0] != types[1] {
            return Ok(Some(Difference::in_world("types", types.map(|names| names.join(", ")))));
        }
        let entities = both.map(entities);
        let mut tables = ours.tables.iter().zip(&theirs.tables);
        if let Some(difference) = tables.find_map(|(a, b)| among_npcs([a, b], &entities)) {
            return Ok(Some(difference));
        }
        let tree = |snapshot: &Self| {
            let state = container::tagged(snapshot.as_bytes(), STATE).next().unwrap_or_default();
            container::decode::<Tree>("the state of the world", state).map_err(|cause| FORMAT.damaged(&cause))
        };
        let found = in_trees([Some(&tree(self)?), Some(&tree(other)?)]);
        Ok(found.map(|(path, values)| Difference::in_world(path.trim_start_matches('.'), values)))
    }
}

fn presence(is_present: bool) -> &'static str {
    if is_present { "present" } else { ABSENT }
}

/// The id behind each reference.
fn entities(contents: &Contents) -> HashMap<i32, u32> {
    let players = contents.state.roster.players.iter().map(|player| player.entity);
    contents
        .tables
        .iter()
        .flat_map(NpcTable::entities)
        .chain(players)
        .map(|entity| (entity.reference, entity.id))
        .collect()
}

fn among_npcs(tables: [&NpcTable; 2], entities: &[HashMap<i32, u32>; 2]) -> Option<Difference> {
    let [a, b] = tables;
    let npcs = tables.map(|table| table.entities().collect::<Vec<_>>());
    let difference = |npc: Entity, field: &str, values| Difference {
        npc: Some((npc, a.schema.name.clone())),
        field: field.into(),
        values,
    };
    let shared = npcs[0].iter().zip(&npcs[1]).take_while(|(a, b)| a.id == b.id).count();
    let only_in_b = b.schema.columns.iter().filter(|column| a.schema.column(&column.name).is_none());
    let mut first: Option<(usize, Difference)> = None;
    // The log is left out, as it is from the hash. Facts go first, since they are what a designer knows.
    let mut columns: Vec<_> =
        a.schema.columns.iter().chain(only_in_b).filter(|column| !column.name.starts_with("log.")).collect();
    columns.sort_by_key(|column| !column.name.starts_with("fact."));
    let is_plain = a.schema.names == b.schema.names && a.routes == b.routes;
    for column in columns {
        let sides = tables.map(|table| table.schema.column(&column.name));
        let text = |side: usize, row| {
            sides[side].map_or(ABSENT.into(), |index| describe(tables[side], index, row, &entities[side]))
        };
        let same_bits = |row| is_plain && matches!(sides, [Some(i), Some(j)] if a.column(i)[row] == b.column(j)[row]);
        let mut rows = 0..first.as_ref().map_or(shared, |first| first.0);
        if let Some(row) = rows.find(|&row| !same_bits(row) && text(0, row) != text(1, row)) {
            first = Some((row, difference(npcs[0][row], &column.name, [text(0, row), text(1, row)])));
        }
    }
    first.map(|first| first.1).or_else(|| {
        let odd = npcs.iter().filter_map(|npcs| npcs.get(shared)).min()?;
        Some(difference(*odd, "presence", npcs.each_ref().map(|npcs| presence(npcs.get(shared) == Some(odd)).into())))
    })
}

fn describe(table: &NpcTable, column: usize, row: usize, entities: &HashMap<i32, u32>) -> String {
    let word = table.column(column)[row];
    match table.schema.columns[column].holds {
        Holds::Number => f32::from_bits(word).to_string(),
        Holds::Mask => (word != 0).to_string(),
        Holds::Word | Holds::Since => word.to_string(),
        Holds::Entity => entities.get(&(word as i32)).map_or("none".into(), |id| format!("entity {id}")),
        Holds::Route => format!("{:?}", table.routes[word as usize]),
        Holds::Named(list) => {
            table.schema.names[list].get(word as usize).map_or(word.to_string(), |name| format!("{name:?}"))
        }
    }
}

/// The path to the first differing leaf, and the two values there.
fn in_trees(trees: [Option<&Tree>; 2]) -> Option<(String, [String; 2])> {
    let within = |step: String, trees| in_trees(trees).map(|(path, values)| (step + &path, values));
    match trees {
        [Some(Tree::Array(a)), Some(Tree::Array(b))] => {
            (0..a.len().max(b.len())).find_map(|index| within(format!("[{index}]"), [a.get(index), b.get(index)]))
        }
        [Some(Tree::Map(a)), Some(Tree::Map(b))] => (0..a.len().max(b.len())).find_map(|index| {
            let entries = [a.get(index), b.get(index)];
            let key = &entries[0].or(entries[1])?.0;
            let step = if let Tree::Text(name) = key { format!(".{name}") } else { format!("[{}]", leaf(Some(key))) };
            within(step, entries.map(|entry| entry.filter(|entry| entry.0 == *key).map(|entry| &entry.1)))
        }),
        _ => Some((String::new(), trees.map(leaf))).filter(|(_, [a, b])| a != b),
    }
}

fn leaf(tree: Option<&Tree>) -> String {
    match tree {
        None => ABSENT.into(),
        Some(Tree::Null) => "none".into(),
        Some(Tree::Bool(on)) => on.to_string(),
        Some(Tree::Integer(number)) => number.to_string(),
        Some(&Tree::Float(number)) if f64::from(number as f32) == number => (number as f32).to_string(),
        Some(Tree::Float(number)) => number.to_string(),
        Some(Tree::Text(text)) => format!("{text:?}"),
        Some(Tree::Array(items)) => {
            format!("[{}]", items.iter().map(|item| leaf(Some(item))).collect::<Vec<_>>().join(", "))
        }
        Some(Tree::Map(entries)) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", leaf(Some(key)), leaf(Some(value))));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Some(other) => format!("{other:?}"),
    }
}
