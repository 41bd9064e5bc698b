//! The calls that a game makes on every frame, which allocate nothing. Each gives -1 if it is refused.

use npcc_runtime::{Field, NpcBatch, Ray};

use crate::handles::handle;
use crate::objects::{Source, type_at};
use crate::request::{Outcome, refuse};
use crate::{State, enter, imports};

/// Gives how many events there were.
#[unsafe(no_mangle)]
extern "C" fn tick(play: u32, casts_rays: bool) -> i32 {
    enter(|state| {
        let play = state.objects.plays.get(play)?;
        match &mut play.source {
            Source::Live(world) if casts_rays => world.tick_with_rays(cast),
            Source::Live(world) => world.tick(),
            Source::Recorded(replay) => {
                play.handles.invalidate();
                replay.prepare()?;
                replay.tick(play.watched)?;
            }
        }
        Ok(play.source.world().events().len())
    })
}

fn cast(rays: &[Ray], clear: &mut [bool]) {
    for (ray, clear) in rays.iter().zip(clear) {
        let ([x, y, z], to) = (ray.from, ray.to);
        *clear = imports::is_clear(x, y, z, to[0], to[1], to[2], handle(ray.npc) as f64, handle(ray.target) as f64);
    }
}

/// The numbers are a position, a velocity and a yaw.
#[unsafe(no_mangle)]
extern "C" fn pose(play: u32, entity: f64) -> i32 {
    enter(|State { objects, numbers, .. }| {
        let lookup = objects.plays.get(play)?.lookup();
        let pose = lookup.world.pose(lookup.find(entity)?)?;
        numbers.clear();
        numbers.extend(pose.pos.into_iter().chain(pose.vel).chain([pose.yaw()]).map(f64::from));
        Ok(numbers.len())
    })
}

/// `part` is a `PosePart` of `js/module.ts`.
#[unsafe(no_mangle)]
extern "C" fn set_pose(play: u32, entity: f64, part: u32, x: f32, y: f32, z: f32) -> i32 {
    enter(|state| {
        let play = state.objects.plays.get(play)?;
        let (entity, world) = (play.lookup().find(entity)?, play.source.world_mut()?);
        match part {
            0 => world.set_position(entity, [x, y, z])?,
            1 => world.set_velocity(entity, [x, y, z])?,
            2 => world.set_yaw(entity, x)?,
            _ => world.push(entity, [x, y, z])?,
        }
        Ok(0)
    })
}

/// Gathers a `Column` of `js/module.ts` for each of a type's NPCs, and gives how many those are.
#[unsafe(no_mangle)]
extern "C" fn read(play: u32, ty: u32, column: u32, field: u32) -> i32 {
    enter(|State { objects, numbers, .. }| {
        let world = objects.plays.get(play)?.source.world();
        let (batches, mut count) = (world.batches(type_at(world, ty)?)?, 0);
        numbers.clear();
        for batch in batches {
            count += live(&batch).count();
            match column {
                0 => {}
                1 => numbers.extend(live(&batch).filter_map(|lane| Some(handle(batch.entity(lane)?) as f64))),
                2 => interleave(&batch, batch.positions(), numbers),
                3 => interleave(&batch, batch.velocities(), numbers),
                4 => interleave(&batch, batch.headings(), numbers),
                _ => read_field(&batch, Field::from_bits(u64::from(ty) << 32 | u64::from(field)), numbers)?,
            }
        }
        Ok(count)
    })
}

fn read_field(batch: &NpcBatch<'_>, field: Field, numbers: &mut Vec<f64>) -> Outcome<()> {
    if let Ok(column) = batch.numbers(field) {
        interleave(batch, [column], numbers);
    } else if let Ok(words) = batch.words(field) {
        // True has all its bits set.
        numbers.extend(live(batch).map(|lane| f64::from((words[lane] as i32).abs())));
    } else {
        match batch.points(field) {
            Ok(columns) => interleave(batch, columns, numbers),
            Err(npcc_runtime::Error::WrongType(_)) => {
                return refuse("entities, routes and shared facts are read one at a time");
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn live(batch: &NpcBatch<'_>) -> impl Iterator<Item = usize> {
    (0..batch.lanes()).filter(|&lane| batch.entity(lane).is_some())
}

fn interleave<const N: usize>(batch: &NpcBatch<'_>, columns: [&[f32]; N], numbers: &mut Vec<f64>) {
    for lane in live(batch) {
        for column in columns {
            numbers.push(column[lane].into());
        }
    }
}
