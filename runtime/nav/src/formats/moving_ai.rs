//! Maps and scenarios of the Moving AI benchmarks (Sturtevant, "Benchmarks for Grid-Based Pathfinding", 2012).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use super::text::{Line, lines, read_text};
use crate::error::LevelError;
use crate::spec::{Mask, check_grid_size};

/// One row of a scenario. Tiles are a column and a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    pub start: [i32; 2],
    pub goal: [i32; 2],
}

pub(super) fn parse_map(text: &str) -> Result<Mask, LevelError> {
    let mut lines = lines(text).filter(|line| !line.text.trim().is_empty());
    let (mut columns, mut rows) = (None, None);
    let mut last = loop {
        let line = lines.next().ok_or_else(|| LevelError::new("the line \"map\" that ends the header is missing"))?;
        let mut words = line.text.split_whitespace();
        let key = words.next();
        match key.map(str::to_ascii_lowercase).as_deref() {
            Some("type") => {}
            Some("width") => columns = Some(whole(line, words.next())? as usize),
            Some("height") => rows = Some(whole(line, words.next())? as usize),
            Some("map") => break line,
            _ => return Err(line.expected("type, height, width or map", key)),
        }
    };
    let (columns, rows) = columns.zip(rows).ok_or_else(|| last.error("", "the header needs a height and a width"))?;
    check_grid_size(columns as f64, rows as f64).map_err(|error| error.at(last.number, 1))?;

    let mut blocked = Vec::with_capacity(columns * rows);
    for row in 0..rows {
        let ends_early = || LevelError::new(format!("the map ends after {row} of its {rows} rows")).at(last.number, 1);
        last = lines.next().ok_or_else(ends_early)?;
        let tiles = last.text.trim();
        for (offset, tile) in tiles.char_indices() {
            blocked.push(match tile {
                '.' | 'G' | 'S' => false,
                '@' | 'O' | 'T' | 'W' => true,
                _ => return Err(last.expected("one of . G S @ O T W", Some(&tiles[offset..offset + tile.len_utf8()]))),
            });
        }
        if tiles.len() != columns {
            return Err(last.error(tiles, format!("this row has {} tiles, but the width is {columns}", tiles.len())));
        }
    }
    match lines.next() {
        Some(extra) => Err(extra.error(extra.text, format!("there are more rows than the height of {rows}"))),
        None => Ok(Mask { first: [0, 0], size: [columns, rows], blocked, thin_walls: Default::default(), finer: None }),
    }
}

/// Reads a scenario (`.scen`).
pub fn read_scenario(path: &Path) -> Result<Vec<Problem>, LevelError> {
    read_problems(path, None)
}

/// As [`read_scenario`], but refuses a scenario that is for a map of another size, whose tiles would mean other places.
pub fn read_scenario_for(path: &Path, map: &Mask) -> Result<Vec<Problem>, LevelError> {
    read_problems(path, Some(map.size))
}

fn read_problems(path: &Path, size: Option<[usize; 2]>) -> Result<Vec<Problem>, LevelError> {
    let text = read_text(path)?;
    let is_row = |line: &Line| line.text.split_whitespace().next().is_some_and(|w| !w.eq_ignore_ascii_case("version"));
    lines(&text).filter(is_row).map(|line| parse_problem(line, size).map_err(|error| error.in_file(path))).collect()
}

fn parse_problem(line: Line, size: Option<[usize; 2]>) -> Result<Problem, LevelError> {
    // Counted from the end, since the name of the map may hold spaces.
    let [_, _, .., width, height, start_x, start_y, goal_x, goal_y, _] =
        line.text.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(line.error("", "expected bucket, map, width, height, start x, start y, goal x, goal y and length"));
    };
    let pair = |x, y| Ok::<_, LevelError>([whole(line, Some(x))?, whole(line, Some(y))?]);
    if let Some([columns, rows]) = size
        && pair(width, height)? != [columns as i32, rows as i32]
    {
        return Err(line.error(
            width,
            format!("this row is for a map of {width} by {height}, but the map is {columns} by {rows}"),
        ));
    }
    Ok(Problem { start: pair(start_x, start_y)?, goal: pair(goal_x, goal_y)? })
}

fn whole(line: Line, word: Option<&str>) -> Result<i32, LevelError> {
    let number = word.and_then(|word| word.parse::<f64>().ok()).filter(|n| *n >= 0.0 && n.fract() == 0.0);
    number.map(|number| number as i32).ok_or_else(|| line.expected("a whole number", word))
}

/// The length of the shortest way through each problem, in tiles, stepping to any of eight neighbours without
/// cutting a corner. This is the measure that scenarios list; routes are not held to eight directions.
pub fn optimal_lengths(mask: &Mask, problems: &[Problem]) -> Vec<Option<f64>> {
    let row = mask.size[0] + 2;
    let tile = |place: usize| [(place % row) as i32 - 1 + mask.first[0], (place / row) as i32 - 1 + mask.first[1]];
    let is_open = |[x, y]: [i32; 2]| mask.is_blocked(x, y) == Some(false);
    let open: Vec<bool> = (0..row * (mask.size[1] + 2)).map(|place| is_open(tile(place))).collect();
    let mut search = JumpSearch { costs: vec![f64::INFINITY; open.len()], open, row: row as isize, goal: 0 };
    let place = |[x, y]: [i32; 2]| (y - mask.first[1] + 1) as isize * row as isize + (x - mask.first[0] + 1) as isize;
    let mut solve = |&Problem { start, goal }: &Problem| {
        (is_open(start) && is_open(goal)).then(|| search.length(place(start), place(goal))).flatten()
    };
    problems.iter().map(&mut solve).collect()
}

/// Jump point search (Harabor and Grastien, 2011) on a grid with a closed border. Moves are offsets between places.
struct JumpSearch {
    open: Vec<bool>,
    costs: Vec<f64>,
    row: isize,
    goal: isize,
}

impl JumpSearch {
    fn length(&mut self, start: isize, goal: isize) -> Option<f64> {
        self.goal = goal;
        let mut touched = vec![start];
        let mut queue = BinaryHeap::from([Reverse((0, 0, start, (0, 0)))]);
        self.costs[start as usize] = 0.0;
        let mut length = None;
        while let Some(Reverse((_, cost, place, (came_x, came_y)))) = queue.pop() {
            let cost = f64::from_bits(cost);
            if place == goal {
                length = Some(cost);
                break;
            }
            if cost > self.costs[place as usize] {
                continue;
            }
            for (x, y) in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)] {
                // Whatever lies back the way it came has a way there that is no longer.
                if x * came_x < 0 || y * came_y < 0 {
                    continue;
                }
                let next = match (x, y) {
                    (_, 0) => self.straight(place, x, self.row),
                    (0, _) => self.straight(place, y * self.row, 1),
                    _ => self.diagonal(place, x, y * self.row),
                };
                let Some(next) = next else { continue };
                let cost = cost + self.octile(place, next);
                if cost < self.costs[next as usize] - 1.0e-9 {
                    self.costs[next as usize] = cost;
                    touched.push(next);
                    queue.push(Reverse(((cost + self.octile(next, goal)).to_bits(), cost.to_bits(), next, (x, y))));
                }
            }
        }
        touched.into_iter().for_each(|place| self.costs[place as usize] = f64::INFINITY);
        length
    }

    /// The first place in a line that is the goal or just past a corner.
    fn straight(&self, mut place: isize, step: isize, side: isize) -> Option<isize> {
        while self.is_open(place + step) {
            place += step;
            let opens = |side: isize| self.is_open(place + side) && !self.is_open(place + side - step);
            if place == self.goal || opens(side) || opens(-side) {
                return Some(place);
            }
        }
        None
    }

    fn diagonal(&self, mut place: isize, x: isize, y: isize) -> Option<isize> {
        while self.is_open(place + x) && self.is_open(place + y) && self.is_open(place + x + y) {
            place += x + y;
            if place == self.goal || self.straight(place, x, y).is_some() || self.straight(place, y, x).is_some() {
                return Some(place);
            }
        }
        None
    }

    fn is_open(&self, place: isize) -> bool {
        self.open[place as usize]
    }

    fn octile(&self, a: isize, b: isize) -> f64 {
        let (across, down) = ((a % self.row).abs_diff(b % self.row), (a / self.row).abs_diff(b / self.row));
        across.max(down) as f64 + across.min(down) as f64 * (std::f64::consts::SQRT_2 - 1.0)
    }
}
