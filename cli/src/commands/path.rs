//! `npcc path`: one route through a level, or the lengths of a Moving AI scenario.

mod picture;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use npcc_core::diagnostic::Sources;
use npcc_core::json::{self, Reader};
use npcc_nav::formats::{Blocking, optimal_lengths, read_scenario, read_terrain};
use npcc_nav::{Body, Level, LevelError, LevelSpec, Point, Route, RouteStatus, Terrain};
use npcc_scene::level;
use rayon::prelude::*;
use serde_json::json;

use super::options::Format;
use crate::exit::{Failure, Outcome};
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// A scene, or a .map, .tmx, .tmj, .json or .obj level file
    level: PathBuf,
    /// Where the route starts
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "to")]
    from: Option<Point>,
    /// Where the route ends; with neither end, only the level is shown
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Point>,
    /// The radius of the body, in metres
    #[arg(long, value_parser = metres, default_value_t = Body::default().radius)]
    radius: f32,
    /// The height of the body, in metres
    #[arg(long, value_parser = metres, default_value_t = Body::default().height)]
    height: f32,
    /// Keep out of the light
    #[arg(long)]
    stealth: bool,
    /// A layer whose tiles and objects are walls, when LEVEL is a Tiled map; may be repeated
    #[arg(long = "blocked-layer", value_name = "NAME")]
    blocked_layers: Vec<String>,
    /// Draw the level and the route in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Give the shortest 8-connected length for every row of this Moving AI scenario
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "svg", "stealth", "radius", "height"])]
    scen: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    files::refuse_overwriting(&args.level, &[args.svg.as_deref()])?;
    if let Some(scenario) = &args.scen {
        return run_scenario(&args, scenario);
    }
    if args.format == Format::Json && args.from.is_none() {
        return Err(Failure::Unable("--format json needs --from and --to, or --scen".into()));
    }
    let build = |spec| Level::new(spec).map_err(|error| Failure::Input(format!("{}: {error}", args.level.display())));
    let level = load(&args, level::read, build)?;
    let body = Body::new(args.radius, args.height).with_stealth(args.stealth);
    let route = args.from.zip(args.to).map(|(from, to)| level.walkable(body).route(from, to));
    if let Some(file) = &args.svg {
        files::write(file, picture::svg(&level, body, route.as_ref()))?;
    }
    match (&route, args.format) {
        (Some(route), Format::Json) => {
            let points: Vec<_> = route.waypoints.iter().map(|waypoint| waypoint.position.map(rounded)).collect();
            report::print_json(&json!({ "status": status(route), "length": rounded(route.length), "points": points }))
        }
        _ => {
            let mut out = io::stdout().lock();
            write!(out, "{}", picture::text(&level, body, route.as_ref()))?;
            route.map_or(Ok(()), |route| describe(&route, &mut out))
        }
    }
}

fn describe(route: &Route, out: &mut impl Write) -> Outcome {
    match route.status {
        RouteStatus::Found => writeln!(out, "\nfound: {:.2} m", route.length)?,
        _ if route.waypoints.is_empty() => writeln!(out, "\nunreachable: the body fits nowhere in this level")?,
        _ => writeln!(out, "\nunreachable: {:.2} m to the nearest place that can be reached", route.length)?,
    }
    for waypoint in &route.waypoints {
        let [x, y, z] = waypoint.position;
        writeln!(out, "  {x:.2}, {y:.2}, {z:.2}{}", if waypoint.by_link { "  (by a link or a drop)" } else { "" })?;
    }
    Ok(())
}

fn run_scenario(args: &Args, scenario: &Path) -> Outcome {
    let Some(Terrain::Mask(mask)) = load(args, level::read_spec, Ok)?.terrain else {
        return Err(Failure::Input(format!("{}: a scenario needs a map of tiles", args.level.display())));
    };
    let problems = read_scenario(existing(scenario)?).map_err(refused)?;
    let share = problems.len().div_ceil(8 * rayon::current_num_threads()).max(1);
    let lengths: Vec<_> = problems.par_chunks(share).flat_map_iter(|some| optimal_lengths(&mask, some)).collect();
    if args.format == Format::Json {
        return report::print_json(&json!({ "lengths": lengths }));
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (problem, length) in problems.iter().zip(lengths) {
        let ([from_x, from_y], [to_x, to_y]) = (problem.start, problem.goal);
        let length = length.map_or("unreachable".into(), |length| format!("{length:.4}"));
        writeln!(out, "{from_x},{from_y} to {to_x},{to_y}: {length}")?;
    }
    Ok(out.flush()?)
}

/// Reads the level of a scene with `from_scene`, or a level file by way of `from_file`.
fn load<T>(
    args: &Args,
    from_scene: fn(&mut Reader, &json::Json, &Path) -> Option<T>,
    from_file: impl FnOnce(LevelSpec) -> Outcome<T>,
) -> Outcome<T> {
    let path = existing(&args.level)?;
    if files::has_suffix(path, ".json") || files::has_suffix(path, ".jsonc") {
        let (name, text) = (files::display_name(path), files::read_text(path)?);
        let mut sources = Sources::default();
        sources.insert(&*name, &*text);
        let scene = match json::parse(&name, &text) {
            Ok(scene) => scene,
            Err(error) => return report::show(&[*error], &sources).and(Err(Failure::Reported)),
        };
        // A Tiled map may end in .json too.
        if scene.get("layers").is_none() {
            let missing = || Failure::Input(format!("{name}: the scene has no level"));
            let mut reader = Reader::new(&*name);
            let loaded = from_scene(&mut reader, scene.get("level").ok_or_else(missing)?, path);
            report::show(&reader.diagnostics, &sources)?;
            return loaded.ok_or(Failure::Reported);
        }
    }
    let mut blocking = Blocking::default();
    blocking.layers = Some(args.blocked_layers.clone()).filter(|names| !names.is_empty());
    from_file(LevelSpec::from_terrain(read_terrain(path, &blocking).map_err(refused)?))
}

fn existing(path: &Path) -> Outcome<&Path> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(Failure::io("read", path, "it is a folder")),
        Ok(_) => Ok(path),
        Err(error) => Err(Failure::io("read", path, error)),
    }
}

fn refused(error: LevelError) -> Failure {
    Failure::Input(error.to_string().replace("blockedLayers", "--blocked-layer"))
}

fn status(route: &Route) -> &'static str {
    if route.status == RouteStatus::Found { "found" } else { "unreachable" }
}

/// To a tenth of a millimetre, without the noise of widening an `f32`.
fn rounded(metres: f32) -> f64 {
    (f64::from(metres) * 1.0e4).round() / 1.0e4 + 0.0
}

fn point(text: &str) -> Result<Point, String> {
    let numbers = text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f32| number.is_finite()));
    let point = numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    point.ok_or_else(|| "expected three numbers, such as 4,0,-2.5".into())
}

fn metres(text: &str) -> Result<f32, String> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or_else(|| "expected a number from 0".into())
}
