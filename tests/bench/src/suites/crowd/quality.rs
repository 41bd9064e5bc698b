//! How well a crowd walks: who arrives, how late, and how much they overlap on the way.

use super::{Crowd, DT, Place, RADIUS, SPEED, Trip};

const SAMPLE_EVERY: usize = 10;
const ARRIVED_WITHIN: f32 = 1.0;

/// Runs a crowd until all have arrived, or for three times what the longest of `lengths`, their shortest ways, would take.
pub fn judge(crowd: &mut dyn Crowd, trips: &[Trip], lengths: &[f32]) -> String {
    let ticks_for = |length: f32| length / SPEED / DT;
    let (mut arrivals, mut samples, mut near) = (vec![None; trips.len()], 0, [0; 2]);
    for tick in (0..3 * ticks_for(lengths.iter().copied().fold(0.0, f32::max)) as usize).step_by(SAMPLE_EVERY) {
        let places = crowd.places();
        for (index, nearest) in nearest_gaps(&places).into_iter().enumerate() {
            if gap(places[index], trips[index].to) < ARRIVED_WITHIN {
                arrivals[index].get_or_insert(tick as f32 / ticks_for(lengths[index]));
            }
            if arrivals[index].is_none() {
                near = [near[0] + usize::from(nearest < RADIUS), near[1] + usize::from(nearest < 1.9 * RADIUS)];
                samples += 1;
            }
        }
        if arrivals.iter().all(Option::is_some) {
            break;
        }
        (0..SAMPLE_EVERY).for_each(|_| crowd.tick());
    }
    let times: Vec<f32> = arrivals.into_iter().flatten().collect();
    let (mean, last) = (times.iter().sum::<f32>() / times.len() as f32, times.iter().copied().fold(0.0, f32::max));
    let [deep, touching] = near.map(|count| 100.0 * count as f32 / samples as f32);
    format!(
        "{} arrive, in {mean:.2} times the shortest walk on average and {last:.2} at worst; \
         on the way {touching:.2}% overlap another, {deep:.2}% by over a radius",
        times.len()
    )
}

fn gap(a: Place, b: Place) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// For each, how far the nearest other is, up to a body's width.
fn nearest_gaps(places: &[Place]) -> Vec<f32> {
    let mut order = Vec::from_iter(0..places.len());
    order.sort_by(|&a, &b| places[a][0].total_cmp(&places[b][0]));
    let mut gaps = vec![2.0 * RADIUS; places.len()];
    for (rank, &a) in order.iter().enumerate() {
        for &b in order[rank + 1..].iter().take_while(|&&b| places[b][0] - places[a][0] < 2.0 * RADIUS) {
            let between = gap(places[a], places[b]);
            (gaps[a], gaps[b]) = (gaps[a].min(between), gaps[b].min(between));
        }
    }
    gaps
}
