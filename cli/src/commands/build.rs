//! `npcc build`.

use crate::exit::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::Unable("`npcc build` is not built yet".into()))
}
