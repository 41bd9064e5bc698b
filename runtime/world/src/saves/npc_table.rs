//! NPCs of one type outside any world: no gaps, routes by their points, and columns that describe themselves.

use std::collections::HashMap;

use npcc_core::model::Point;
use npcc_core::program::{Kind, body};

use super::container::{self, Tag, Writer};
use super::schema::{Holds, Schema};
use crate::storage::columns::{Lanes, mask};
use crate::storage::population::{Population, flags};
use crate::storage::route_props::RouteProps;
use crate::tick::archetype::Archetype;
use crate::tick::simulation::Simulation;
use crate::values::Entity;

pub(super) const SCHEMA: Tag = *b"TYPE";
const ROUTES: Tag = *b"ROUT";
const WORDS: Tag = *b"NPCS";

pub(super) struct NpcTable {
    pub schema: Schema,
    pub len: usize,
    /// Column by column, a word for each NPC.
    words: Vec<u32>,
    /// What route columns index.
    pub routes: Vec<Vec<Point>>,
}

impl NpcTable {
    /// Every NPC of a type.
    pub fn of_type(simulation: &Simulation, ty: usize) -> Self {
        let population = &simulation.populations[ty];
        let rows: Vec<usize> = population.rows_with(flags::LIVE).collect();
        Self::of_rows(simulation.archetype(ty), population, &simulation.globals.routes, &rows)
    }

    pub fn of_rows(archetype: &Archetype, population: &Population, route_props: &RouteProps, rows: &[usize]) -> Self {
        let mut words = Vec::with_capacity(rows.len() * archetype.layout.len());
        let (mut routes, mut indexes) = (Vec::new(), HashMap::new());
        for (column, spec) in (0..).zip(&archetype.layout.columns) {
            let cells = rows.iter().map(|&row| population.row(row)).map(|(state, lane)| state.word(column, lane));
            if spec.kind != Kind::Route {
                words.extend(cells);
                continue;
            }
            // Going by content gives equal worlds equal bytes, whatever the history of their tables.
            words.extend(cells.map(|start| {
                *indexes.entry(route_props.content_hash(start)).or_insert_with(|| {
                    routes.push(route_props.points(start).collect());
                    routes.len() as u32 - 1
                })
            }));
        }
        Self { schema: Schema::of(archetype), len: rows.len(), words, routes }
    }

    pub fn column(&self, column: usize) -> &[u32] {
        &self.words[column * self.len..][..self.len]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [u32] {
        &mut self.words[column * self.len..][..self.len]
    }

    /// One of the [`body`] columns, which every table has.
    pub fn body_column(&self, name: &str) -> usize {
        self.schema.column(name).expect("a table is refused without its body columns")
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let [ids, references] = ["id", "reference"].map(|name| self.column(self.body_column(name)));
        ids.iter().zip(references).map(|(&id, &reference)| Entity { id, reference: reference as i32 })
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.encode(SCHEMA, &self.schema);
        writer.encode(ROUTES, &self.routes);
        writer.section(WORDS, |bytes| bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes())));
    }

    /// The tables in verified bytes, or what is wrong with one.
    pub fn read_all(bytes: &[u8]) -> Result<Vec<Self>, String> {
        let [schemas, routes, words] =
            [SCHEMA, ROUTES, WORDS].map(|tag| container::tagged(bytes, tag).collect::<Vec<_>>());
        if routes.len() != schemas.len() || words.len() != schemas.len() {
            return Err("a type has no NPC section or no route section".into());
        }
        (0..schemas.len()).map(|index| Self::read(schemas[index], routes[index], words[index])).collect()
    }

    fn read(schema: &[u8], routes: &[u8], words: &[u8]) -> Result<Self, String> {
        let schema: Schema = container::decode("a type", schema)?;
        let routes: Vec<Vec<Point>> = container::decode("a list of routes", routes)?;
        let fault = |fault: &str| format!("type {} {fault}", schema.name);
        for spec in body::layout().columns {
            let holds = if spec.kind == Kind::Number { Holds::Number } else { Holds::Word };
            let mut named = schema.columns.iter().filter(|column| column.name == spec.name);
            if named.next().is_none_or(|column| column.holds != holds) || named.next().is_some() {
                return Err(fault(&format!("must have one column {}", spec.name)));
            }
        }
        if !words.len().is_multiple_of(4 * schema.columns.len()) {
            return Err(fault("has columns of unequal length"));
        }
        if routes.iter().flatten().any(|point| !point.iter().all(|coordinate| coordinate.is_finite())) {
            return Err(fault("has a route with a point that is not finite"));
        }
        let mut words: Vec<u32> = words.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let len = words.len() / schema.columns.len();
        for (index, column) in schema.columns.iter().enumerate() {
            let cells = &mut words[index * len..][..len];
            // One stray number is mended, since refusing it would cost a player the whole save.
            for word in cells.iter_mut() {
                match column.holds {
                    Holds::Number if !f32::from_bits(*word).is_finite() => *word = 0,
                    Holds::Mask => *word = mask(*word != 0),
                    _ => {}
                }
            }
            let is_sound = match column.holds {
                Holds::Route => cells.iter().all(|&word| (word as usize) < routes.len()),
                Holds::Named(list) => list < schema.names.len(),
                _ => true,
            };
            if !is_sound {
                return Err(fault(&format!("has an impossible value in {}", column.name)));
            }
        }
        Ok(Self { schema, len, words, routes })
    }
}
