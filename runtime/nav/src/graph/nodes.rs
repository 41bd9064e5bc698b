//! Finds where a body fits, by wearing the floors away one cell at a time.

use super::Graph;
use crate::geometry::Geometry;
use crate::geometry::grid::{Area, CLUSTER_CELLS};
use crate::geometry::solids::{Floor, HAIR};
use crate::limits;

/// A block of floors that a body can stand on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    /// The height of the floor at its middle.
    pub y: f32,
    /// By side, the layer of the node that it joins, or [`Self::NO_LAYER`].
    pub next: [u8; 4],
    pub region: u16,
    /// A bit for each stance that a body can take with its least corner in this tile; see [`Self::stance`].
    pub stances: u8,
    /// Whether all its floors are level and of one height.
    pub is_flat: bool,
}

impl Node {
    pub const NO_LAYER: u8 = u8::MAX;
    const ABSENT: Self = Self { y: 0.0, next: [Self::NO_LAYER; 4], region: 0, stances: 0, is_flat: false };
    /// The bits of a summary that hold stances.
    pub const STANCE_BITS: u32 = 0b1111;

    /// The bit for a body that reaches, or does not reach, into the next tile along each axis.
    #[inline]
    pub fn stance(straddles: [bool; 2]) -> u8 {
        1 << (u8::from(straddles[0]) + 2 * u8::from(straddles[1]))
    }

    /// A height and the stances that stay wholly at it, in one word, so that most moves take one look-up.
    #[inline]
    pub fn summary(y: f32, stances: u8) -> u32 {
        y.to_bits() & !Self::STANCE_BITS | u32::from(stances)
    }

    #[inline]
    pub fn exists(&self) -> bool {
        self.stances != 0
    }
}

/// Nodes for a cluster and a border round it. Only `next[0]` and `next[1]` are kept up.
struct Window {
    area: Area,
    row: usize,
    layer: usize,
    nodes: Vec<Node>,
}

impl Graph {
    pub(super) fn build_nodes(&mut self, cluster: usize, geometry: &Geometry) {
        let area = self.grid.cluster_area(cluster);
        let border = Area { min: area.min.map(|n| n - 1), max: area.max.map(|n| n + self.shape.width) };
        let mut window = Window::of_floors(border, self.shape.height, geometry);
        for pass in 1..self.shape.width {
            window.widen(pass % 2 == 1);
        }

        let layers = window.nodes.len() / window.layer;
        let mut nodes = vec![Node::ABSENT; layers * CLUSTER_CELLS];
        for tile in area.within(self.grid.whole()).cells() {
            let (place, at) = (self.grid.address(tile).1, window.place(tile));
            let mut summary = 0;
            for layer in (0..layers).rev().filter(|layer| window.nodes[layer * window.layer + at].exists()) {
                let (node, level_stances) = window.finished(at, layer as u8);
                nodes[layer * CLUSTER_CELLS + place] = node;
                summary = Node::summary(node.y, level_stances);
            }
            self.summaries[(tile[1] * self.grid.size[0] + tile[0]) as usize] = summary;
        }
        let used = nodes.iter().rposition(Node::exists).map_or(0, |last| (last + 1).next_multiple_of(CLUSTER_CELLS));
        nodes.truncate(used);
        nodes.shrink_to_fit();
        self.clusters[cluster].nodes = nodes;
    }
}

impl Window {
    /// The nodes of a body one cell wide.
    fn of_floors(area: Area, height: f32, geometry: &Geometry) -> Self {
        let (row, layer) = ((area.max[0] - area.min[0] + 1) as usize, area.count());
        let mut floors: Vec<Floor> = Vec::with_capacity(layer);
        let mut starts = Vec::with_capacity(layer + 1);
        for cell in area.cells() {
            starts.push(floors.len());
            let roomy = geometry.solids.floors(cell).filter(|floor| floor.ceiling - floor.high >= height - HAIR);
            floors.extend(roomy.take(limits::FLOORS));
        }
        starts.push(floors.len());
        let stack = |at: usize| &floors[starts[at]..starts[at + 1]];
        // Two floors of one cell cannot both share head room with a third unless the body is lower than a step.
        // Then each must be the other's first choice, so that joins are always mutual.
        let choice = |floor: Floor, among: &[Floor]| {
            among.iter().position(|&other| floor.joins(other, geometry.solids.step_height, height))
        };
        let layers = (0..layer).map(|at| stack(at).len()).max().unwrap_or(0);
        let mut nodes = vec![Node::ABSENT; layers * layer];
        for at in 0..layer {
            let beside = [((at + 1) % row != 0).then_some(at + 1), (at + row < layer).then_some(at + row)];
            for (index, &floor) in stack(at).iter().enumerate() {
                let mut node = Node { y: floor.y(), stances: 1, is_flat: floor.low == floor.high, ..Node::ABSENT };
                for (next, beside) in node.next.iter_mut().zip(beside) {
                    let among = beside.map(stack).unwrap_or_default();
                    let mutual =
                        |&other: &usize| stack(at).len() == 1 || choice(among[other], stack(at)) == Some(index);
                    *next = choice(floor, among).filter(mutual).map_or(Node::NO_LAYER, |other| other as u8);
                }
                nodes[index * layer + at] = node;
            }
        }
        Self { area, row, layer, nodes }
    }

    fn place(&self, tile: [i32; 2]) -> usize {
        (tile[1] - self.area.min[1]) as usize * self.row + (tile[0] - self.area.min[0]) as usize
    }

    fn get(&self, at: usize, layer: u8) -> Option<&Node> {
        (layer != Node::NO_LAYER).then(|| &self.nodes[usize::from(layer) * self.layer + at]).filter(|n| n.exists())
    }

    /// The nodes along x, along z and diagonally from this one, if all four join up.
    fn square(&self, at: usize, node: &Node) -> Option<[&Node; 3]> {
        let (along_x, along_z) = (self.get(at + 1, node.next[0])?, self.get(at + self.row, node.next[1])?);
        let diagonal = self.get(at + self.row + 1, along_x.next[1])?;
        (along_x.next[1] == along_z.next[0]).then_some([along_x, along_z, diagonal])
    }

    /// Makes every node one cell wider. Its middle moves half a cell, so heights move on every other pass.
    fn widen(&mut self, move_heights: bool) {
        // A node looks only at later places, so going forward never reads one that is already wider.
        for at in 0..self.layer {
            for index in (at..self.nodes.len()).step_by(self.layer) {
                let node = self.nodes[index];
                self.nodes[index] = self.square(at, &node).map_or(Node::ABSENT, |others| Node {
                    y: if move_heights { others[2].y } else { node.y },
                    is_flat: node.is_flat && others.iter().all(|other| other.is_flat && other.y == node.y),
                    ..node
                });
            }
        }
    }

    /// A node with all four joins and its stances, and those of the stances that stay level.
    fn finished(&self, at: usize, layer: u8) -> (Node, u8) {
        let mut node = self.nodes[usize::from(layer) * self.layer + at];
        let (y, is_flat) = (node.y, node.is_flat);
        let is_level = |other: &Node| is_flat && other.is_flat && other.y == y;
        let mut level_stances = u8::from(is_flat);
        if let Some(others) = self.square(at, &node) {
            node.stances |= Node::stance([true, true]);
            level_stances |= Node::stance([true, true]) * u8::from(others.into_iter().all(is_level));
        }
        for (axis, stride) in [1, self.row].into_iter().enumerate() {
            let stance = Node::stance([axis == 0, axis == 1]);
            match self.get(at + stride, node.next[axis]) {
                Some(other) => {
                    node.stances |= stance;
                    level_stances |= stance * u8::from(is_level(other));
                }
                None => node.next[axis] = Node::NO_LAYER,
            }
            let mut layers = 0..(self.nodes.len() / self.layer) as u8;
            let behind = layers.find(|&other| self.get(at - stride, other).is_some_and(|n| n.next[axis] == layer));
            node.next[axis + 2] = behind.unwrap_or(Node::NO_LAYER);
        }
        (node, level_stances)
    }
}
