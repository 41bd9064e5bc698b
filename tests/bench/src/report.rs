//! The table of results, printed as Markdown while the suites run.

/// What a ratio or figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// Shown for scale.
    None,
}

pub struct Report {
    missed: usize,
    targets: usize,
}

impl Report {
    pub fn start() -> Self {
        println!("| Work | Measured | Ratio | Target |\n|---|---|--:|---|");
        Self { missed: 0, targets: 0 }
    }

    /// A figure with no ratio, such as `"14.2 ns per NPC"`.
    pub fn figure(&mut self, work: &str, measured: &str) {
        println!("| {work} | {measured} | | |");
    }

    pub fn ratio(&mut self, work: &str, measured: &str, ratio: f64, target: Target) {
        let (met, wanted) = match target {
            Target::AtLeast(bound) => (ratio >= bound, format!("at least {bound}")),
            Target::AtMost(bound) => (ratio <= bound, format!("at most {bound}")),
            Target::None => return println!("| {work} | {measured} | {ratio:.2} | |"),
        };
        self.targets += 1;
        self.missed += usize::from(!met);
        println!("| {work} | {measured} | {ratio:.2} | {wanted}{} |", if met { "" } else { ": **missed**" });
    }

    /// How many times faster we are than a peer, from the nanoseconds that each takes per NPC.
    pub fn versus(&mut self, work: &str, ours: f64, peer: &str, theirs: f64, target: Target) {
        self.ratio(work, &format!("{ours:.1} ns; {peer} {theirs:.1} ns"), theirs / ours, target);
    }

    pub fn finish(self) {
        println!("\n{} of {} targets met", self.targets - self.missed, self.targets);
    }
}

/// With separators, as in `100,000`.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
