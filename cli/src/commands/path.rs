//! `npcc path`.

use crate::exit::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::Unable("`npcc path` is not built yet".into()))
}
