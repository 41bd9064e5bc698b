//! Everyone as they were before this tick, as the table that kernels look entities up in.
//!
//! It starts with each entity's [`Pose`], which a kernel reads as two rows of four words. After those come the
//! *planes*, each with one word for every entity: a trait's fact, say. Both parts are in order of signed reference:
//! players, then an entry for no entity, and then NPCs.

use bytemuck::{Pod, Zeroable};
use npcc_core::model::Point;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pose {
    pub pos: Point,
    /// NaN for a flyer, which is on every floor.
    pub floor: f32,
    pub vel: Point,
    pub allegiance: u32,
}

const POSE_WORDS: usize = size_of::<Pose>() / size_of::<u32>();

#[derive(Default)]
pub(crate) struct Poses {
    words: Vec<u32>,
    /// How many entities there is room for.
    len: usize,
    /// The index of reference 0, which stands for no entity.
    none: usize,
}

impl Poses {
    pub fn table(&self) -> &[u32] {
        &self.words
    }

    pub fn has_room_for(&self, players: usize, npcs: usize) -> bool {
        players <= self.none && self.none + npcs < self.len
    }

    /// Starts afresh with room to spare, and with a plane for each of these defaults.
    pub fn lay_out(&mut self, players: usize, npcs: usize, planes: impl Iterator<Item = u32>) {
        self.none = players + players / 2 + 4;
        self.len = self.none + 1 + npcs + npcs / 4;
        self.words.clear();
        self.words.resize(POSE_WORDS * self.len, 0);
        planes.for_each(|default| self.words.extend(std::iter::repeat_n(default, self.len)));
    }

    /// How many entities there is room for.
    pub fn capacity(&self) -> usize {
        self.len
    }

    /// A number below [`Poses::capacity`], for a reference that there is room for.
    #[inline(always)]
    pub fn index(&self, reference: u32) -> usize {
        self.none.wrapping_add_signed(reference as i32 as isize)
    }

    #[inline(always)]
    pub fn pose(&self, reference: u32) -> Pose {
        bytemuck::cast(*self.row(reference))
    }

    /// The words of a pose.
    #[inline(always)]
    pub fn row(&self, reference: u32) -> &[u32; POSE_WORDS] {
        self.words[..POSE_WORDS * self.len].as_chunks().0.get(self.index(reference)).unwrap_or(&[0; POSE_WORDS])
    }

    #[inline(always)]
    pub fn set_pose(&mut self, reference: u32, pose: Pose) {
        let first = POSE_WORDS * self.index(reference);
        self.words[first..first + POSE_WORDS].copy_from_slice(bytemuck::cast_slice(&[pose]));
    }

    pub fn allegiance(&self, reference: u32) -> u32 {
        self.pose(reference).allegiance
    }

    /// The row of four words at which reference 0 has its pose.
    pub fn base(&self) -> u32 {
        2 * self.none as u32
    }

    /// The word at which a plane has reference 0.
    pub fn plane_base(&self, plane: usize) -> u32 {
        ((POSE_WORDS + plane) * self.len + self.none) as u32
    }

    #[inline(always)]
    pub fn word(&self, plane: usize, reference: u32) -> u32 {
        self.words[(POSE_WORDS + plane) * self.len + self.index(reference)]
    }

    #[inline(always)]
    pub fn set_word(&mut self, plane: usize, reference: u32, word: u32) {
        let index = (POSE_WORDS + plane) * self.len + self.index(reference);
        self.words[index] = word;
    }

    pub fn plane_mut(&mut self, plane: usize) -> &mut [u32] {
        &mut self.words[(POSE_WORDS + plane) * self.len..][..self.len]
    }
}
