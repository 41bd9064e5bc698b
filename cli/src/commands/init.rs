//! `npcc init`.

use crate::exit::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::Unable("`npcc init` is not built yet".into()))
}
