//! Choosing among things: the best job within 20 m, against Rust that searches a uniform grid with the same score.

use std::hint::black_box;

use npcc_runtime::{Entity, Value, World};

use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

const SEEKERS: usize = 10_000;
const JOBS_EACH: usize = 10;
const SQUARE_METRES_EACH: f32 = 100.0;
const WITHIN: f32 = 20.0;

pub fn run(report: &mut Report) {
    let [mut small, mut large] = [SEEKERS / 10, SEEKERS].map(Colony::new);
    // The grid gets the size of cell that suits it best.
    let grids = [5.0, 10.0, 20.0].map(|cell| Grid::new(&large.jobs, cell));
    let grid = grids.iter().min_by_key(|grid| (0..5).map(|_| time(|| grid.answer_all(&large.seekers))).min()).unwrap();
    let differs = |seeker: &&Seeker| {
        large.world.npc(seeker.entity).unwrap().answer("job").unwrap() != grid.answer(seeker).map(Value::from)
    };
    assert!(large.seekers.iter().filter(differs).count() <= SEEKERS / 1000, "the two choose differently");

    let [tenth, ours, theirs] = in_turns(
        8,
        4,
        [&mut || time(|| small.world.tick()), &mut || time(|| large.world.tick()), &mut || {
            time(|| grid.answer_all(&large.seekers))
        }],
    );
    let (tenth, ours) = (tenth.per(SEEKERS / 10), ours.per(SEEKERS));
    let work = format!("A find's answer, {} NPCs and {} things", grouped(SEEKERS), grouped(large.jobs.len()));
    report.versus(&work, ours, &format!("Rust with {} m cells", grid.cell), theirs.per(SEEKERS), Target::AtLeast(1.0));
    let measured = format!("{ours:.1} ns; {tenth:.1} ns");
    report.ratio("The same, against a tenth of each", &measured, ours / tenth, Target::AtMost(1.5));

    // One seeker stays, so that the things are still published and indexed.
    let [mut bare, mut full] = [0, SEEKERS * JOBS_EACH].map(|jobs| Colony::with(1, jobs).world);
    let [bare, full] = in_turns(8, 50, [&mut || time(|| bare.tick()), &mut || time(|| full.tick())]);
    let added = (full.per(1) - bare.per(1)) / 1e6;
    let work = format!("{} things at rest, against 0.05 ms", grouped(SEEKERS * JOBS_EACH));
    report.ratio(&work, &format!("{added:.4} ms a tick"), added / 0.05, Target::AtMost(1.0));
}

struct Colony {
    world: World,
    seekers: Vec<Seeker>,
    jobs: Vec<Job>,
}

struct Seeker {
    entity: Entity,
    pos: [f32; 2],
    skill: f32,
}

#[derive(Clone, Copy)]
struct Job {
    entity: Entity,
    pos: [f32; 2],
    left: f32,
    pay: f32,
}

impl Colony {
    fn new(seekers: usize) -> Self {
        Self::with(seekers, seekers * JOBS_EACH)
    }

    fn with(seekers: usize, jobs: usize) -> Self {
        let (mut world, mut random) = (World::new(0), fastrand::Rng::with_seed(3));
        world.set_threads(1);
        let [seeker, job] = ["seeker", "job"].map(|name| world.add_type(&behaviors::load(name)).unwrap());
        let (skill, [left, pay]) =
            (world.prop(seeker, "skill"), ["left", "pay"].map(|name| world.fact(job, name).unwrap()));
        let (skill, side) = (skill.unwrap(), (jobs as f32 / JOBS_EACH as f32 * SQUARE_METRES_EACH).sqrt());
        let mut spawn = |world: &mut World, ty| {
            let [x, z, share] = [(); 3].map(|()| random.f32());
            (world.spawn(ty, [x * side, 0.0, z * side], 0.0).unwrap(), [x * side, z * side], share)
        };
        let seekers = Vec::from_iter((0..seekers).map(|_| {
            let (entity, pos, share) = spawn(&mut world, seeker);
            world.set(entity, skill, 1.0 + share).unwrap();
            Seeker { entity, pos, skill: 1.0 + share }
        }));
        let jobs = Vec::from_iter((0..jobs).map(|index| {
            let (entity, pos, share) = spawn(&mut world, job);
            let job = Job { entity, pos, left: (index % 4) as f32, pay: 1.0 + 9.0 * share };
            [(left, job.left), (pay, job.pay)]
                .into_iter()
                .for_each(|(field, value)| world.set(entity, field, value).unwrap());
            job
        }));
        (0..3).for_each(|_| world.tick());
        Self { world, seekers, jobs }
    }
}

/// The jobs themselves, sorted by cell, so that each row of cells in range is one slice. It is built once.
struct Grid {
    cell: f32,
    columns: usize,
    starts: Vec<usize>,
    jobs: Vec<Job>,
}

impl Grid {
    fn new(jobs: &[Job], cell: f32) -> Self {
        let columns = jobs.iter().flat_map(|job| job.pos).map(|axis| (axis / cell) as usize + 1).max().unwrap();
        let cell_of = |job: &Job| (job.pos[1] / cell) as usize * columns + (job.pos[0] / cell) as usize;
        let mut jobs = jobs.to_vec();
        jobs.sort_by_key(cell_of);
        let starts = (0..=columns * columns).map(|index| jobs.partition_point(|job| cell_of(job) < index)).collect();
        Self { cell, columns, starts, jobs }
    }

    fn answer_all(&self, seekers: &[Seeker]) {
        seekers.iter().for_each(|seeker| _ = black_box(self.answer(seeker)));
    }

    fn answer(&self, &Seeker { pos: [x, z], skill, .. }: &Seeker) -> Option<Entity> {
        let span =
            |axis: f32| [axis - WITHIN, axis + WITHIN].map(|end| ((end / self.cell) as usize).min(self.columns - 1));
        let ([left, right], [near, far], mut best) = (span(x), span(z), (f32::MIN, None));
        for first in (near..=far).map(|row| row * self.columns) {
            for job in &self.jobs[self.starts[first + left]..self.starts[first + right + 1]] {
                let squared = (job.pos[0] - x).powi(2) + (job.pos[1] - z).powi(2);
                if squared <= WITHIN * WITHIN && job.left > 0.0 {
                    let score = skill * job.pay / (squared.sqrt() + 10.0);
                    if score > best.0 {
                        best = (score, Some(job.entity));
                    }
                }
            }
        }
        best.1
    }
}
