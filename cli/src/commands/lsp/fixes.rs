//! The edit that a diagnostic's help spells out, where it spells one out.

use npcc_core::diagnostic::{Code, Diagnostic, Sources, Span, nearest};

/// What to replace, and with what.
pub fn fix(diagnostic: &Diagnostic, sources: &Sources) -> Option<(Span, String)> {
    let (span, help) = (&diagnostic.primary.span, diagnostic.help.as_deref()?);
    let written = sources.get(&span.file)?.get(span.start as usize..span.end as usize)?;
    if diagnostic.code == Code::JsOperator {
        // The help puts the code on one line, where a `//` comment would swallow the rest, and a backtick would end
        // the quotation early. For `?:` it gives only an outline.
        let code = help.strip_prefix("write `")?.split_once('`')?.0;
        let is_whole = !written.contains("//") && !written.contains('`') && !code.starts_with("select(condition");
        return is_whole.then(|| (span.clone(), code.to_owned()));
    }
    let meant = help.split_once("did you mean `")?.1.split_once("`?")?.0;
    let is_quoted =
        written.len() >= 2 && ['"', '\''].iter().any(|&it| written.starts_with(it) && written.ends_with(it));
    let parts: Vec<&str> = match is_quoted {
        true => vec![&written[1..written.len() - 1]],
        // The span may be all of `fact.alramed`.
        false if meant.contains('.') => vec![written],
        false => written.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').collect(),
    };
    let slip = parts.into_iter().find(|part| nearest(part, [meant]).is_some())?;
    let start = span.start as usize + (slip.as_ptr().addr() - written.as_ptr().addr());
    Some((Span::new(span.file.clone(), start..start + slip.len()), meant.to_owned()))
}
