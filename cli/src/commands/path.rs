//! `npcc path`: one route through a level, or the lengths of a Moving AI scenario.

mod cause;
pub(super) mod loading;
mod picture;
mod walker;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use npcc_nav::formats::{LevelFile, optimal_lengths, read_scenario_for};
use npcc_nav::{Level, Point, Route, RouteStatus, Terrain};
use rayon::prelude::*;
use serde_json::json;

use self::cause::Cause;
use self::loading::{existing, refused};
use self::picture::View;
use self::walker::Walker;
use super::options::Format;
use crate::exit::{Failure, Outcome};
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// A scene, or a .tmx, .tmj, .json, .ldtk, .map, .gltf, .glb or .obj level file
    level: PathBuf,
    /// Where the route starts
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "to")]
    from: Option<Point>,
    /// Where the route ends; with neither end, only the level is shown
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Point>,
    /// Draw the level and the route in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Give the shortest 8-connected length for every row of this Moving AI scenario
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "svg", "walker"])]
    scen: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten, next_help_heading = "Who walks")]
    walker: walker::Flags,
    #[command(flatten, next_help_heading = "The level (over a scene's own keys)")]
    settings: loading::Flags,
}

pub fn run(args: Args) -> Outcome {
    files::refuse_overwriting(&args.level, &[args.svg.as_deref()])?;
    if let Some(scenario) = &args.scen {
        return run_scenario(&args, scenario);
    }
    if args.format == Format::Json && args.from.is_none() {
        return Err(Failure::Unable("--format json needs --from and --to, or --scen".into()));
    }
    let (file, level) = loading::load(&args.level, &args.settings, |spec| Level::new(spec.clone()))?;
    let walker = Walker::new(&args.walker, &level)?;
    let ends = args.from.zip(args.to);
    let route = ends.map(|(from, to)| walker.on(&level).route(from, to));
    let is_unreachable = route.as_ref().is_some_and(|route| route.status != RouteStatus::Found);
    let cause = ends.filter(|_| is_unreachable).map(|(from, to)| cause::find(&level, &file.spec, &walker, from, to));
    let view = View { level: &level, walker: &walker, route: route.as_ref(), goal: args.to, cause: cause.as_ref() };
    if let Some(file) = &args.svg {
        files::write(file, picture::svg(&view))?;
    }
    match (&route, args.format) {
        (Some(route), Format::Json) => print_json(&file, route, cause.as_ref()),
        _ => {
            let mut out = io::stdout().lock();
            write!(out, "{}", picture::text(&view))?;
            file.summary.iter().try_for_each(|line| writeln!(out, "{line}"))?;
            route.as_ref().map_or(Ok(()), |route| describe(route, cause.as_ref(), &mut out))
        }
    }
}

fn print_json(file: &LevelFile, route: &Route, cause: Option<&Cause>) -> Outcome {
    let status = if route.status == RouteStatus::Found { "found" } else { "unreachable" };
    let points: Vec<_> = route.waypoints.iter().map(|waypoint| waypoint.position.map(rounded)).collect();
    let mut result = json!({ "status": status, "length": rounded(route.length), "points": points });
    if let Some(Cause { kind, message, place }) = cause {
        result["cause"] = json!({ "kind": kind, "message": message, "at": place.map(|place| place.map(rounded)) });
    }
    if !file.wall_layers.is_empty() {
        result["wallLayers"] = json!(file.wall_layers);
    }
    report::print_json(&result)
}

fn describe(route: &Route, cause: Option<&Cause>, out: &mut impl Write) -> Outcome {
    match route.status {
        RouteStatus::Found => writeln!(out, "\nfound: {:.2} m", route.length)?,
        _ if route.waypoints.is_empty() => writeln!(out, "\nunreachable: the body fits nowhere in this level")?,
        _ => writeln!(out, "\nunreachable: {:.2} m to the nearest place that can be reached", route.length)?,
    }
    for waypoint in &route.waypoints {
        let way = if waypoint.by_link { "  (by a link or a drop)" } else { "" };
        writeln!(out, "  {}{way}", shown(waypoint.position))?;
    }
    if let Some(Cause { message, place, .. }) = cause {
        writeln!(out, "why: {}{message}", place.map_or(String::new(), |place| format!("at {}, ", shown(place))))?;
    }
    Ok(())
}

fn run_scenario(args: &Args, scenario: &Path) -> Outcome {
    let Some(Terrain::Mask(mask)) = loading::load(&args.level, &args.settings, |_| Ok(()))?.0.spec.terrain else {
        return Err(Failure::Input(format!("{}: a scenario needs a map of tiles", args.level.display())));
    };
    let problems = read_scenario_for(existing(scenario)?, &mask).map_err(refused)?;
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

/// To a centimetre. Adding 0 turns -0 into 0.
fn shown(point: Point) -> String {
    let [x, y, z] = point.map(|metres| (metres * 100.0).round() / 100.0 + 0.0);
    format!("{x:.2}, {y:.2}, {z:.2}")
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

fn not_negative(text: &str) -> Result<f32, String> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or_else(|| "expected a number from 0".into())
}

fn above_zero(text: &str) -> Result<f32, String> {
    not_negative(text).ok().filter(|&number| number > 0.0).ok_or_else(|| "expected a number above 0".into())
}
