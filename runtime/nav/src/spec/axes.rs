//! Turns a mesh from another tool's axes and units into ours.

use std::str::FromStr;

use super::Mesh;
use crate::error::LevelError;

/// Our x, y and z in terms of a mesh's own, parsed from text such as `"y,z,x"` or `"-x,y,z"`. The default is `"x,y,z"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axes([(usize, bool); 3]);

impl Default for Axes {
    fn default() -> Self {
        Self([0, 1, 2].map(|axis| (axis, false)))
    }
}

impl FromStr for Axes {
    type Err = LevelError;

    fn from_str(text: &str) -> Result<Self, LevelError> {
        let axis = |part: &str| {
            let part = part.trim();
            let name = part.strip_prefix(['-', '+']).unwrap_or(part);
            let axis = ["x", "y", "z"].iter().position(|known| known.eq_ignore_ascii_case(name))?;
            Some((axis, part.starts_with('-')))
        };
        let axes = text.split(',').map(axis).collect::<Option<Vec<_>>>().and_then(|axes| axes.try_into().ok());
        let has_each = |axes: &[(usize, bool); 3]| (0..3).all(|wanted| axes.iter().any(|&(axis, _)| axis == wanted));
        let message = r#"expected x, y and z once each, such as "y,z,x" or "-x,y,z""#;
        axes.filter(has_each).map(Self).ok_or_else(|| LevelError::new(message).of("axes"))
    }
}

impl Mesh {
    /// Reorders the coordinates of every vertex, and multiplies them by `scale`, which is 0.01 for centimetres.
    pub fn convert(&mut self, axes: Axes, scale: f32) -> Result<(), LevelError> {
        if !(scale > 0.0 && scale.is_finite()) {
            return Err(LevelError::new(format!("it must be a number above 0, not {scale}")).of("scale"));
        }
        for vertex in &mut self.vertices {
            *vertex = axes.0.map(|(axis, is_negated)| vertex[axis] * if is_negated { -scale } else { scale });
        }
        Ok(())
    }
}
