//! `npcc diff`: the first NPC and field in which two snapshots or two traces differ.

mod traces;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use npcc_runtime::Snapshot;
use npcc_scene::SceneState;
use serde::Serialize;

use super::options::Format;
use crate::exit::{Failure, Outcome};
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// A snapshot from `npcc run --save` or a game, or a trace from `npcc run --trace`
    first: PathBuf,
    /// Another of the same kind
    second: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Comparison {
    /// How many ticks were compared, for traces.
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks: Option<u64>,
    difference: Option<Difference>,
}

#[derive(Serialize)]
struct Difference {
    /// The last tick that had run.
    tick: Option<u64>,
    npc: Option<String>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    field: String,
    values: [String; 2],
}

/// An open file. It is read only once, since it may be a pipe.
struct Input<'a> {
    path: &'a Path,
    reader: BufReader<File>,
    is_snapshot: bool,
}

pub fn run(args: Args) -> Outcome {
    let inputs = [Input::open(&args.first)?, Input::open(&args.second)?];
    let names = [&args.first, &args.second].map(|path| files::display_name(path));
    let comparison = match inputs.each_ref().map(|input| input.is_snapshot) {
        [true, true] => compare_snapshots(inputs)?,
        [false, false] => traces::compare(inputs)?,
        [first_is_snapshot, _] => {
            let [snapshot, other] = if first_is_snapshot { [&names[0], &names[1]] } else { [&names[1], &names[0]] };
            return Err(Failure::Input(format!(
                "{snapshot} is a snapshot and {other} is not; give two snapshots or two traces"
            )));
        }
    };
    match args.format {
        Format::Json => report::print_json(&comparison)?,
        Format::Human => io::stdout().write_all(describe(&comparison, &names).as_bytes())?,
    }
    comparison.difference.map_or(Ok(()), |_| Err(Failure::Reported))
}

impl<'a> Input<'a> {
    fn open(path: &'a Path) -> Outcome<Self> {
        let unreadable = |error| Failure::io("read", path, error);
        let mut reader = BufReader::new(File::open(path).map_err(unreadable)?);
        let is_snapshot = Snapshot::is_snapshot(reader.fill_buf().map_err(unreadable)?);
        Ok(Self { path, reader, is_snapshot })
    }

    fn into_bytes(mut self) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes).map_err(|error| Failure::io("read", self.path, error))?;
        Ok(bytes)
    }

    fn into_snapshot(self) -> Outcome<Snapshot> {
        let name = files::display_name(self.path);
        Snapshot::from_bytes(self.into_bytes()?).map_err(|error| Failure::Input(format!("{name}: {error}")))
    }
}

fn compare_snapshots([first, second]: [Input<'_>; 2]) -> Outcome<Comparison> {
    let (first, second) = (first.into_snapshot()?, second.into_snapshot()?);
    let found = first.first_difference(&second).map_err(|error| Failure::Input(error.to_string()))?;
    let difference = found.map(|found| {
        let state = serde_json::from_slice::<SceneState>(first.host_data()).ok();
        let name = |npc| state.as_ref().map(|state| state.names().name(npc).to_string());
        let (npc, type_name) = found.npc.unzip();
        Difference {
            tick: first.next_tick().checked_sub(1).filter(|_| first.next_tick() == second.next_tick()),
            npc: npc.map(|npc| name(npc).unwrap_or_else(|| format!("#{}", npc.id()))),
            type_name,
            field: found.field,
            values: found.values,
        }
    });
    Ok(Comparison { ticks: None, difference })
}

fn describe(comparison: &Comparison, names: &[String; 2]) -> String {
    let Some(difference) = &comparison.difference else {
        return match comparison.ticks {
            Some(1) => "no difference on the one tick that both traces hold\n".into(),
            Some(ticks) => format!("no difference on the {ticks} ticks that both traces hold\n"),
            None => "no difference\n".into(),
        };
    };
    let when = difference.tick.map(|tick| format!("after tick {tick}, ")).unwrap_or_default();
    let who = match (&difference.npc, &difference.type_name) {
        (Some(npc), Some(type_name)) => format!("NPC {} ({})", npc.escape_debug(), type_name.escape_debug()),
        (Some(npc), None) => format!("NPC {}", npc.escape_debug()),
        (None, _) => "the world".into(),
    };
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let sides = names.iter().zip(&difference.values).map(|(name, value)| format!("  {name:width$}  {value}\n"));
    format!("{when}{who} differs in {}\n{}", difference.field.escape_debug(), sides.collect::<String>())
}
