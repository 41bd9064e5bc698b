//! NPCs of one type outside any world: no gaps, routes by their points, and columns that describe themselves.

use std::collections::HashMap;

use npcc_core::model::Point;
use npcc_core::program::{Kind, body};

use super::container::{self, Tag, Writer};
use super::shape::{Holds, Shape};
use crate::blueprint::Blueprint;
use crate::columns::{Lanes, mask};
use crate::entities::Entity;
use crate::population::{Population, flags};
use crate::route_props::RouteProps;
use crate::world::World;

pub(super) const SHAPE: Tag = *b"TYPE";
const ROUTES: Tag = *b"ROUT";
const WORDS: Tag = *b"NPCS";

pub(super) struct Cohort {
    pub shape: Shape,
    pub len: usize,
    /// Column by column, a word for each NPC.
    words: Vec<u32>,
    /// What route columns index.
    pub routes: Vec<Vec<Point>>,
}

impl Cohort {
    /// Every NPC of a type.
    pub fn of_type(world: &World, ty: usize) -> Self {
        let population = &world.populations[ty];
        let rows: Vec<usize> = population.rows_with(flags::LIVE).collect();
        Self::of_rows(&world.common.types[ty].blueprint, population, &world.common.routes, &rows)
    }

    pub fn of_rows(blueprint: &Blueprint, population: &Population, table: &RouteProps, rows: &[usize]) -> Self {
        let mut words = Vec::with_capacity(rows.len() * blueprint.layout.len());
        let (mut routes, mut indexes) = (Vec::new(), HashMap::new());
        for (column, spec) in (0..).zip(&blueprint.layout.columns) {
            let cells = rows.iter().map(|&row| population.row(row)).map(|(state, lane)| state.word(column, lane));
            if spec.kind != Kind::Route {
                words.extend(cells);
                continue;
            }
            // Going by content gives equal worlds equal bytes, whatever the history of their tables.
            words.extend(cells.map(|start| {
                *indexes.entry(table.content_hash(start)).or_insert_with(|| {
                    routes.push(table.points(start).collect());
                    routes.len() as u32 - 1
                })
            }));
        }
        Self { shape: Shape::of(blueprint), len: rows.len(), words, routes }
    }

    pub fn column(&self, column: usize) -> &[u32] {
        &self.words[column * self.len..][..self.len]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [u32] {
        &mut self.words[column * self.len..][..self.len]
    }

    /// One of the [`body`] columns, which every cohort has.
    pub fn body_column(&self, name: &str) -> usize {
        self.shape.column(name).expect("a cohort is refused without its body columns")
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let [ids, references] = ["id", "reference"].map(|name| self.column(self.body_column(name)));
        ids.iter().zip(references).map(|(&id, &reference)| Entity { id, reference: reference as i32 })
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.encode(SHAPE, &self.shape);
        writer.encode(ROUTES, &self.routes);
        writer.section(WORDS, |bytes| bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes())));
    }

    /// The cohorts in verified bytes, or what is wrong with one.
    pub fn read_all(bytes: &[u8]) -> Result<Vec<Self>, String> {
        let [shapes, routes, words] =
            [SHAPE, ROUTES, WORDS].map(|tag| container::tagged(bytes, tag).collect::<Vec<_>>());
        if routes.len() != shapes.len() || words.len() != shapes.len() {
            return Err("a type has no NPC section or no route section".into());
        }
        (0..shapes.len()).map(|index| Self::read(shapes[index], routes[index], words[index])).collect()
    }

    fn read(shape: &[u8], routes: &[u8], words: &[u8]) -> Result<Self, String> {
        let shape: Shape = container::decode("a type", shape)?;
        let routes: Vec<Vec<Point>> = container::decode("a list of routes", routes)?;
        let fault = |fault: &str| format!("type {} {fault}", shape.name);
        for spec in body::layout().columns {
            let holds = if spec.kind == Kind::Number { Holds::Number } else { Holds::Word };
            let mut named = shape.columns.iter().filter(|column| column.name == spec.name);
            if named.next().is_none_or(|column| column.holds != holds) || named.next().is_some() {
                return Err(fault(&format!("must have one column {}", spec.name)));
            }
        }
        if !words.len().is_multiple_of(4 * shape.columns.len()) {
            return Err(fault("has columns of unequal length"));
        }
        if routes.iter().flatten().any(|point| !point.iter().all(|coordinate| coordinate.is_finite())) {
            return Err(fault("has a route with a point that is not finite"));
        }
        let mut words: Vec<u32> = words.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let len = words.len() / shape.columns.len();
        for (index, column) in shape.columns.iter().enumerate() {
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
                Holds::Named(list) => list < shape.names.len(),
                _ => true,
            };
            if !is_sound {
                return Err(fault(&format!("has an impossible value in {}", column.name)));
            }
        }
        Ok(Self { shape, len, words, routes })
    }
}
