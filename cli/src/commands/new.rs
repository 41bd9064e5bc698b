//! `npcc new`: copies a starter pack into the project.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use npcc_sdk::PACKS;

use crate::exit::{Failure, Outcome};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The pack to copy
    #[arg(value_parser = PossibleValuesParser::new(PACKS.iter().map(|pack| pack.name)))]
    pack: String,
    /// The folder to put it in
    #[arg(short, long, value_name = "DIR", default_value = "behaviors")]
    output: PathBuf,
}

pub fn run(Args { pack, output }: Args) -> Outcome {
    let pack = PACKS.iter().find(|known| known.name == pack).expect("clap takes only the names of packs");
    let path = output.join(pack.name).with_extension("ts");
    let name = files::display_name(&path);
    if path.symlink_metadata().is_ok() {
        return Err(Failure::Unable(format!("{name} already exists; rename it, or choose another folder with -o")));
    }
    files::write(&path, pack.text)?;
    Ok(writeln!(io::stderr(), "wrote {name}")?)
}
