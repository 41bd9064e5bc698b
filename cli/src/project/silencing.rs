//! Comments that silence warnings: `// npcc-allow CODE` for a line or a rule, and `// npcc-allow-file CODE`.

use std::collections::{HashMap, HashSet};

use npcc_core::check::Checked;
use npcc_core::diagnostic::{Code, Diagnostic, Sources};
use npcc_core::model::Origin;

const MARK: &str = "npcc-allow";
const GRAPH_EXTENSIONS: [&str; 3] = [".json", ".esbt", ".esfsm"];

/// A file, a line of it or none for all of it, and what is allowed there.
type Allowance<'a> = (&'a str, Option<usize>, Code);

pub fn silence(checked: &mut Checked, sources: &Sources) {
    if checked.diagnostics.iter().all(Diagnostic::is_error) {
        return;
    }
    let allowed: HashSet<Allowance> = sources.iter().flat_map(|(file, text)| allowances(file, text, sources)).collect();
    if allowed.is_empty() {
        return;
    }
    let behavior = checked.behavior.as_ref();
    let rules = behavior.into_iter().flat_map(|behavior| &behavior.rules);
    let rules: HashMap<&str, Origin> = rules.filter_map(|rule| Some((rule.name.as_str(), rule.origin?))).collect();
    checked.diagnostics.retain(|diagnostic| {
        let allows = |file: &str, offset| {
            let line = sources.position_at(file, offset).line;
            allowed.contains(&(file, None, diagnostic.code)) || allowed.contains(&(file, Some(line), diagnostic.code))
        };
        // A graph's own editor would drop a comment, so one at the call that loads the graph counts too.
        let is_in_graph = GRAPH_EXTENSIONS.iter().any(|extension| diagnostic.primary.span.file.ends_with(extension));
        let mut places = diagnostic.related.iter().filter(|_| is_in_graph).chain([&diagnostic.primary]);
        let rule = diagnostic.rule.as_deref().and_then(|rule| rules.get(rule)).zip(behavior);
        diagnostic.is_error()
            || !(places.any(|label| allows(&label.span.file, label.span.start))
                || rule.is_some_and(|(at, behavior)| allows(&behavior.files[at.file as usize], at.start)))
    });
}

/// A comment after code covers its own line. One on a line of its own covers the next line of code.
fn allowances<'a>(file: &'a str, text: &str, sources: &Sources) -> Vec<Allowance<'a>> {
    let (mut allowances, mut waiting) = (Vec::new(), Vec::new());
    let lines = (1..).map_while(|number| Some((number, &text[sources.line_range(file, number)?])));
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        if let Some((before, after)) = line.split_once(MARK)
            && (before.contains("//") || before.contains("/*"))
        {
            let (is_for_file, names) = after.strip_prefix("-file").map_or((false, after), |names| (true, names));
            let words = names.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
            let codes = words.map_while(Code::from_name);
            if is_for_file {
                allowances.extend(codes.map(|code| (file, None, code)));
            } else {
                waiting.extend(codes);
            }
        }
        let line = line.trim();
        let is_comment = line.starts_with("//") || (line.starts_with("/*") && line.ends_with("*/"));
        if !is_comment {
            allowances.extend(waiting.drain(..).map(|code| (file, Some(number), code)));
        }
    }
    allowances
}
