//! Entries on the very same spot, which no size of cell can part.

use super::{Grid, ID};

impl<const N: usize> Grid<N> {
    /// Of each set of twins in a cell, moves all but the `most` with the lowest ids past the last cell.
    pub(super) fn thin_piles(&mut self, most: usize, names: &[usize]) {
        let Self { staged, order, starts, indexes: hidden, .. } = self;
        let likeness = |index: u32| {
            let mut words = staged.each_ref().map(|column| column[index as usize]);
            names.iter().chain([&ID]).for_each(|&word| words[word] = 0);
            words
        };
        hidden.clear();
        let mut kept = 0;
        for cell in 0..starts.len() - 1 {
            let (first, end) = (starts[cell] as usize, starts[cell + 1] as usize);
            starts[cell] = kept as u32;
            if end - first > most {
                order[first..end].sort_unstable_by_key(|&index| (likeness(index), staged[ID][index as usize]));
            }
            let (mut last, mut twins) = (None, 0);
            for slot in first..end {
                let (index, like) = (order[slot], Some(likeness(order[slot])));
                twins = if std::mem::replace(&mut last, like) == like { twins + 1 } else { 0 };
                if twins < most {
                    order[kept] = index;
                    kept += 1;
                } else {
                    hidden.push(index);
                }
            }
        }
        starts.last_mut().into_iter().for_each(|end| *end = kept as u32);
        order[kept..].copy_from_slice(hidden);
        hidden.resize(order.len(), 0);
        (0..).zip(&*order).for_each(|(slot, &index)| hidden[index as usize] = slot);
    }
}
