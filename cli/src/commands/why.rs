//! `npcc why`.

use std::io::{self, Write};
use std::path::PathBuf;

use npcc_core::diagnostic::{did_you_mean, list};
use npcc_scene::why::Why;
use npcc_scene::{EntityNames, MAX_WHOLE};

use super::options::{Engine, Format};
use super::subject::Subject;
use crate::exit::{Failure, Outcome};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// A scene, or a recording (.npcrec)
    scene: PathBuf,
    /// The NPC's id in the scene; in a recording, its name or its number, as #7
    #[arg(long, value_name = "ID")]
    npc: String,
    /// The tick to explain, from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_WHOLE as u64))]
    tick: u64,
    /// Play a recording with the behaviours under PATH in place of their recorded namesakes; may be repeated
    #[arg(long, value_name = "PATH")]
    behaviors: Vec<PathBuf>,
    #[command(flatten)]
    engine: Engine,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    let subject = Subject::open(&args.scene, &args.behaviors, &args.engine)?;
    subject.require_tick(args.tick)?;
    let mut play = subject.start(&args.engine)?;
    play.skip_to(args.tick)?;
    play.prepare_tick()?;
    let npc = play.roll_call().one(&args.npc);
    play.run_tick(npc)?;
    play.show_warnings();
    let why = npc.and_then(|npc| Why::of(play.view(), npc));
    let why = why.ok_or_else(|| Failure::Input(nobody(play.view().names, &args.npc, args.tick)))?;
    match args.format {
        Format::Json => report::print_json(&why),
        Format::Human => Ok(io::stdout().write_all(report::printable(&why.to_string()).as_bytes())?),
    }
}

/// Why there is nothing to explain.
fn nobody(names: &EntityNames, id: &str, tick: u64) -> String {
    match (names.one(id), names.all(id).first()) {
        (Some(entity), _) if entity.is_player() => format!("{id} is a player, and only NPCs decide"),
        (Some(_), _) => format!("{id} is asleep on tick {tick}"),
        (None, Some(&member)) => format!("{id} has a count; name one of them, such as {}", names.name(member)),
        (None, None) => {
            let present = names.ids().filter(|id| !names.all(id).is_empty());
            let hint = did_you_mean(id, present.clone()).map(|hint| format!("; {hint}")).unwrap_or_default();
            if names.ids().next().is_none() && names.present() > 0 {
                return format!(
                    "there is no NPC {id} on tick {tick}; the game named none, so they go by their numbers, such as '#0'"
                );
            }
            format!("there is no NPC {id} on tick {tick} (present: {}){hint}", list(present))
        }
    }
}
