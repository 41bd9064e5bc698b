//! The warning for NPCs that start so far out that a 32-bit position cannot take their steps.

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::Reader;
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::model::{self, Expr, PropKind};
use npcc_nav::Level;
use npcc_runtime::Value;

use crate::entities::Spawn;
use crate::modules::Modules;
use crate::values::Given;

/// A step of this many spacings between positions is rounded by at most 5%.
const FEWEST_SPACINGS: f32 = 10.0;
/// Nearer than this, positions are a tenth of a millimetre apart, which is fine enough for anything seen to move.
const NEAR_METRES: f32 = 1024.0;

/// Warns of the first such NPC, since one move of the scene mends them all.
pub fn warn_if_far<'a>(
    reader: &mut Reader,
    mut spawns: impl Iterator<Item = &'a Spawn>,
    modules: &Modules,
    level: Option<&Level>,
) {
    let warning = spawns.find_map(|spawn| {
        let distance = Some(furthest_coordinate(spawn, level)).filter(|&distance| distance >= NEAR_METRES)?;
        let speed = slowest_speed(modules.types[spawn.npc_type?].behavior.model(), spawn)?;
        let (spacing, step) = (distance.next_up() - distance, speed / TICKS_PER_SECOND);
        if step >= FEWEST_SPACINGS * spacing {
            return None;
        }
        let effect = if step <= spacing / 2.0 { "may not move at all" } else { "will be off in speed and direction" };
        let message = format!(
            "{} is {:.1} km from the origin, where positions are {:.1} mm apart; at {speed} m/s it steps {:.1} mm a tick, so it {effect}",
            spawn.id,
            distance / 1e3,
            spacing * 1e3,
            step * 1e3,
        );
        let warning = Diagnostic::new(Code::FarFromOrigin, reader.span_of(spawn.range), message);
        Some(warning.help("move the scene nearer to the origin, or give each region a world of its own"))
    });
    warning.into_iter().for_each(|warning| reader.report(warning));
}

fn furthest_coordinate(spawn: &Spawn, level: Option<&Level>) -> f32 {
    let [x, _, z] = spawn.pos;
    let mut area = spawn.scatter.unwrap_or([x, z, x, z]);
    if let Some(bounds) = level.map(Level::bounds) {
        area = std::array::from_fn(|side| area[side].max(bounds[side % 2]).min(bounds[side % 2 + 2]));
    }
    area.into_iter().map(f32::abs).fold(0.0, f32::max)
}

/// A speed that is computed is taken to be the type's greatest.
fn slowest_speed(model: &model::Behavior, spawn: &Spawn) -> Option<f32> {
    let of_prop = |prop: &model::Prop| {
        let given = spawn.settings.iter().rfind(|setting| setting.is_prop && *setting.name == prop.name);
        match (given.map(|setting| &setting.value), &prop.kind) {
            (Some(&Given::Value(Value::Number(speed))), _) | (_, &PropKind::Number(speed)) => speed,
            _ => f32::MAX,
        }
    };
    let speeds = model::speeds(model).map(|node| match model.nodes[node].expr {
        Expr::Number(speed) => speed,
        Expr::Prop(prop) => of_prop(&model.props[prop]),
        _ => f32::MAX,
    });
    speeds.map(|speed| speed.min(model.movement.speed)).filter(|&speed| speed > 0.0).reduce(f32::min)
}
