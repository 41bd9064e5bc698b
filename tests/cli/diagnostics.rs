//! `npcc check` and `npcc explain`: what is reported, where, and in what form.

mod codes;

use crate::support::{Output, Project};

/// A behaviour whose `npc({...})` has these keys besides its name.
pub fn behaviour(keys: &str) -> String {
    let keys: String = keys.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "import {{ bossFacts, npc, q, step, t }} from \"@npcc/sdk\"\nexport default npc({{\n  name: \"guard\",\n{keys}}})\n"
    )
}

/// The code of each diagnostic in a human report.
fn codes_in(output: &Output) -> Vec<&str> {
    let headings =
        output.stderr.lines().filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
    headings.filter_map(|rest| rest.split(']').next()).collect()
}
