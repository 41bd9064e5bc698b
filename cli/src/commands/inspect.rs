//! `npcc inspect`: what a behaviour compiles to.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use npcc_core::lane::abi::Isa;
use npcc_core::lane::{Column, Kernel, Region, Verified};
use npcc_core::model::Input;
use npcc_core::program::{Cadence, ColumnSpec, Kind, Layout, Program};
use npcc_runtime::{Backend, Behavior, Loader};

use crate::exit::{Failure, Outcome};
use crate::object::Target;
use crate::project;
use crate::report::printable;

#[derive(clap::Args)]
pub struct Args {
    /// A behaviour, or its IR.
    path: PathBuf,
    /// What to list after the summary.
    #[arg(long, value_enum, value_delimiter = ',', default_value = "columns")]
    show: Vec<Part>,
    /// Show the code that runs when `thinkEvery` is above 1.
    #[arg(long)]
    staggered: bool,
    /// Count the columns that an NPC needs in a level.
    #[arg(long)]
    level: bool,
    /// Show machine code for this platform instead of this machine.
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// The state that each NPC keeps.
    Columns,
    /// The lane code that both back ends run.
    Lanes,
    /// The machine code.
    Asm,
}

/// An NPC's kernel or its group's, with all that gives its columns names.
struct Unit<'a> {
    title: &'static str,
    kernel: &'a Kernel,
    state: &'a Layout,
    inputs: &'a [(Input, Column)],
}

pub fn run(args: Args) -> Outcome {
    let isa = args.target.as_ref().map_or_else(|| Isa::supported().next(), |target| Some(target.isas()[0]));
    let cadence = if args.staggered { Cadence::Staggered } else { Cadence::EveryTick };
    let mut out = BufWriter::new(io::stdout().lock());
    let model = project::load(&args.path)?;
    let program = npcc_core::lower::lower(&model, cadence);
    let behavior = Behavior::from_model(model, &Loader::default().backend(Backend::Interpreter));
    let think_every = if args.staggered { 2 } else { 1 };
    let state = behavior.layout(think_every, args.level);
    writeln!(out, "{}", printable(behavior.name()))?;
    for unit in units(&program, &state) {
        describe(&mut out, &unit, isa, &args.show)?;
    }
    if args.show.contains(&Part::Lanes) {
        write_legend(&mut out, &program)?;
    }
    Ok(out.flush()?)
}

fn units<'a>(program: &'a Program, state: &'a Layout) -> impl Iterator<Item = Unit<'a>> {
    let group = program.group.as_ref().map(|group| Unit {
        title: "group",
        kernel: &group.kernel,
        state: &group.state,
        inputs: &group.inputs,
    });
    std::iter::once(Unit { title: "NPC", kernel: &program.kernel, state, inputs: &program.inputs }).chain(group)
}

fn describe(out: &mut impl Write, unit: &Unit<'_>, isa: Option<Isa>, parts: &[Part]) -> Outcome {
    let unable = |error: &dyn std::fmt::Display| Failure::Unable(format!("cannot compile: {error}"));
    let verified = Verified::new(unit.kernel).map_err(|error| unable(&error))?;
    let compiled =
        isa.map(|isa| npcc_native::disassemble(&verified, isa)).transpose().map_err(|error| unable(&error))?;
    let (title, columns) = (unit.title, unit.state.len());
    writeln!(out, "\n{title} state: {} bytes per {title}, in {columns} columns", columns * size_of::<u32>())?;
    write!(out, "{title} kernel: {} lane ops", unit.kernel.ops.len())?;
    match &compiled {
        Some((image, _)) => writeln!(out, ", {} bytes of {} code", image.code.len(), image.manifest.isa)?,
        None => writeln!(out, ", interpreted on this machine")?,
    }
    if parts.contains(&Part::Columns) {
        write_columns(out, unit.state)?;
    }
    if parts.contains(&Part::Lanes) {
        write!(out, "\n{}", unit.kernel.listing(|region, column| column_name(unit, region, column)))?;
    }
    if let Some((_, assembly)) = compiled.filter(|_| parts.contains(&Part::Asm)) {
        write!(out, "\n{assembly}")?;
    }
    Ok(())
}

fn write_columns(out: &mut impl Write, state: &Layout) -> io::Result<()> {
    let width = state.columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0).min(48);
    writeln!(out, "\n  {:width$}  {:7} starts as", "column", "kind")?;
    state.columns.iter().try_for_each(|column| {
        let (kind, default) = kind_and_default(column);
        writeln!(out, "  {:width$}  {kind:7} {}", printable(&column.name), printable(&default))
    })
}

fn kind_and_default(column: &ColumnSpec) -> (&'static str, String) {
    let bits = column.default;
    match &column.kind {
        Kind::Number => ("number", format!("{:?}", f32::from_bits(bits))),
        Kind::Mask => ("bool", (bits != 0).to_string()),
        Kind::Word => ("word", (bits as i32).to_string()),
        Kind::Since => ("tick", "the tick of its spawn".into()),
        Kind::Entity => ("entity", "none".into()),
        Kind::Route => ("route", "the prop's default".into()),
        Kind::Named(names) => {
            let name = names.get(bits as usize).filter(|name| !name.is_empty());
            ("name", name.cloned().unwrap_or_else(|| "none".into()))
        }
    }
}

fn column_name(unit: &Unit<'_>, region: Region, column: Column) -> String {
    if region == Region::State {
        return printable(&unit.state[column].name).to_string();
    }
    match unit.inputs.iter().find(|&&(_, first)| first == column) {
        Some((input, _)) => format!("scratch[{column}: {input:?}]"),
        None => format!("scratch[{column}]"),
    }
}

fn write_legend(out: &mut impl Write, program: &Program) -> io::Result<()> {
    writeln!(out)?;
    for (index, uniform) in program.uniforms.iter().enumerate() {
        writeln!(out, "uniform[{index}]: {uniform:?}")?;
    }
    program.sites.iter().enumerate().try_for_each(|(index, site)| writeln!(out, "site{index}: {site:?}"))
}
