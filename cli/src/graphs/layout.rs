//! A graph's JSON as a person would lay it out, so that an edit makes a small diff.

use npcc_core::json::{Json, Range};

const WIDEST_LINE: usize = 120;

/// Lays out `json`, which was parsed from `text`, with the indent and line ending of `model`. Numbers and strings
/// keep their spelling, since another editor's 64-bit ids would not survive as floats.
pub fn lay_out(json: &Json, text: &str, model: &str) -> String {
    let indents = model.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.filter(|indent| !indent.is_empty()).min_by_key(|indent| indent.len());
    let indent = indent.filter(|&indent| indent == "\t" || indent == "    ").unwrap_or("  ");
    let laid_out = Layout { text, indent }.value(json, 0) + "\n";
    if model.contains("\r\n") { laid_out.replace('\n', "\r\n") } else { laid_out }
}

struct Layout<'a> {
    text: &'a str,
    indent: &'a str,
}

impl Layout<'_> {
    fn value(&self, json: &Json, depth: usize) -> String {
        let (parts, open, close): (Vec<String>, _, _) = match (json.as_array(), json.as_object()) {
            (Some(items), _) => (items.iter().map(|item| self.value(item, depth + 1)).collect(), "[", "]"),
            (_, Some(members)) => {
                let entries = members
                    .iter()
                    .map(|it| format!("{}: {}", self.written(it.key_range), self.value(&it.value, depth + 1)));
                (entries.collect(), "{ ", " }")
            }
            _ => return self.written(json.range).to_owned(),
        };
        if parts.is_empty() {
            return format!("{}{}", open.trim(), close.trim());
        }
        let line = format!("{open}{}{close}", parts.join(", "));
        let is_list_of_nodes = json.as_array().is_some_and(|items| items.iter().any(|item| item.as_object().is_some()));
        if depth > 0
            && !is_list_of_nodes
            && !line.contains('\n')
            && depth * self.indent.len() + line.len() <= WIDEST_LINE
        {
            return line;
        }
        let (outer, inner) = (self.indent.repeat(depth), self.indent.repeat(depth + 1));
        format!("{}\n{inner}{}\n{outer}{}", open.trim(), parts.join(&format!(",\n{inner}")), close.trim())
    }

    fn written(&self, range: Range) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }
}
