//! `npcc why`.

use std::io::{self, Write};
use std::path::PathBuf;

use npcc_core::diagnostic::{did_you_mean, list};

use super::options::{Engine, Format};
use crate::exit::{Failure, Outcome};
use crate::report;
use crate::scene::why::Why;
use crate::scene::{MAX_WHOLE, Play, Scene};

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// The NPC's id in the scene
    #[arg(long, value_name = "ID")]
    npc: String,
    /// The tick to explain, from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_WHOLE as u64))]
    tick: u64,
    #[command(flatten)]
    engine: Engine,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    let scene = Scene::open(&args.scene, args.engine.backend())?;
    let stopped = |error: Box<_>| scene.file.fail(*error);
    let mut play = args.engine.start(&scene).map_err(stopped)?;
    let why = Why::ask(&mut play, &args.npc, args.tick).map_err(stopped)?;
    play.show_ignored()?;
    let why = why.ok_or_else(|| Failure::Input(nobody(&play, &args.npc, args.tick)))?;
    match args.format {
        Format::Json => report::print_json(&why),
        Format::Human => Ok(io::stdout().write_all(report::printable(&why.to_string()).as_bytes())?),
    }
}

/// Why there is nothing to explain.
fn nobody(play: &Play, id: &str, tick: u64) -> String {
    let cast = play.cast();
    match (cast.one(id), cast.all(id).first()) {
        (Some(entity), _) if entity.is_player() => format!("{id} is a player, and only NPCs decide"),
        (Some(_), _) => format!("{id} is asleep on tick {tick}"),
        (None, Some(&member)) => format!("{id} has a count; name one of them, such as {}", cast.name(member)),
        (None, None) => {
            let present = cast.ids().filter(|id| !cast.all(id).is_empty());
            let hint = did_you_mean(id, present.clone()).map(|hint| format!("; {hint}")).unwrap_or_default();
            format!("there is no NPC {id} on tick {tick} (present: {}){hint}", list(present))
        }
    }
}
