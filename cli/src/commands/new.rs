//! `npcc new`: copies a starter pack into the project.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use npcc_sdk::{GRAPH_PACKS, GRAPHS, PACKS};

use crate::exit::{Failure, Outcome};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The pack to copy
    #[arg(value_parser = PossibleValuesParser::new(PACKS.iter().chain(GRAPH_PACKS).map(|pack| pack.name)))]
    pack: String,
    /// The folder to put it in
    #[arg(short, long, value_name = "DIR", default_value = "behaviors")]
    output: PathBuf,
}

pub fn run(Args { pack, output }: Args) -> Outcome {
    let kinds = [(PACKS, "ts"), (GRAPH_PACKS, "ts"), (GRAPHS, "graph.json")];
    let contents = kinds.into_iter().filter_map(|(files, extension)| {
        Some((output.join(&pack).with_extension(extension), files.iter().find(|file| file.name == pack)?.text))
    });
    let contents: Vec<(PathBuf, &str)> = contents.collect();
    if let Some((taken, _)) = contents.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let name = files::display_name(taken);
        return Err(Failure::Unable(format!("{name} already exists; rename it, or choose another folder with -o")));
    }
    files::write_all(contents.iter().cloned())?;
    Ok(contents.iter().try_for_each(|(path, _)| writeln!(io::stderr(), "wrote {}", files::display_name(path)))?)
}
