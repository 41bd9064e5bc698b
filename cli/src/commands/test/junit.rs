//! Results as JUnit XML: a suite for each scene, and a case for each expectation.

use std::fmt::{self, Display, Formatter, Write};

use super::{Results, SceneResult};

pub struct Document<'r>(pub &'r Results);

impl Display for Document<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Results { passed, failed, broken, scenes, .. } = self.0;
        let tests = passed + failed + broken;
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="npcc" tests="{tests}" failures="{failed}" errors="{broken}">"#)?;
        scenes.iter().try_for_each(|scene| suite(scene, out))?;
        writeln!(out, "</testsuites>")
    }
}

fn suite(result: &SceneResult, out: &mut Formatter<'_>) -> fmt::Result {
    let (scene, errors, failures) = (Text(&result.scene), usize::from(result.error.is_some()), result.failed());
    let (tests, time) = (result.expectations.len() + errors, result.seconds);
    writeln!(
        out,
        r#"  <testsuite name="{scene}" tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}">"#
    )?;
    if let Some(error) = &result.error {
        writeln!(out, r#"    <testcase classname="{scene}" name="the scene runs" file="{scene}">"#)?;
        writeln!(out, r#"      <error message="the scene could not be run">{}</error>"#, Text(error))?;
        writeln!(out, "    </testcase>")?;
    }
    for verdict in &result.expectations {
        let (title, line) = (Text(&verdict.title), verdict.line);
        write!(out, r#"    <testcase classname="{scene}" name="{title}" file="{scene}" line="{line}""#)?;
        let Some(failure) = &verdict.failure else {
            writeln!(out, "/>")?;
            continue;
        };
        let (message, story) = (failure.instead.join("; "), verdict.text(&result.scene));
        writeln!(out, ">\n      <failure message=\"{}\">{}</failure>\n    </testcase>", Text(&message), Text(&story))?;
    }
    let warnings: Vec<String> = result.warnings().collect();
    if !warnings.is_empty() {
        writeln!(out, "    <system-out>{}</system-out>", Text(&warnings.join("\n")))?;
    }
    writeln!(out, "  </testsuite>")
}

/// Text for an element or a quoted attribute. XML cannot hold most control characters even escaped.
struct Text<'t>(&'t str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '&' => out.write_str("&amp;"),
            '"' => out.write_str("&quot;"),
            '\t' | '\n' => out.write_char(character),
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.write_char('\u{fffd}'),
            _ => out.write_char(character),
        })
    }
}
