//! Suggestions for names that were misspelt.

/// Longer names are not typing mistakes, and comparing them costs the product of their lengths.
const MAX_NAME_BYTES: usize = 64;
const MAX_CANDIDATES: usize = 2000;
const MAX_LISTED: usize = 24;

/// The known name that `name` was most likely meant to be, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let wanted = fold(name);
    let length = wanted.chars().count();
    let candidates = known.into_iter().take(MAX_CANDIDATES).filter(|known| known.len() <= MAX_NAME_BYTES);
    let scored = candidates.filter(|&known| known != name).filter_map(|known| {
        let folded = fold(known);
        let distance = strsim::osa_distance(&wanted, &folded);
        let is_slip = distance <= (length / 3).max(1) && distance < length;
        let is_part = length.min(folded.len()) >= 3 && (folded.contains(&wanted) || wanted.contains(&folded));
        (is_slip || is_part).then_some(((!is_slip, distance), known))
    });
    scored.min_by_key(|&(score, _)| score).map(|(_, known)| known)
}

/// ``did you mean `x`?``, for a diagnostic's help.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(|near| format!("did you mean `{near}`?"))
}

/// Names joined by commas, cut short when there are too many to read, or `none`.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<&str> = names.by_ref().take(MAX_LISTED).collect();
    shown.extend(names.next().map(|_| "..."));
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}

/// Letter case and word separators are what people most often misremember.
fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn only_close_names_are_suggested() {
        let known = ["alarmed", "thinkEvery", "hp", "turnRate"];
        assert_eq!(nearest("alramed", known), Some("alarmed"));
        assert_eq!(nearest("think_every", known), Some("thinkEvery"));
        assert_eq!(nearest("turn", known), Some("turnRate"));
        assert_eq!(nearest("x", known), None);
        assert_eq!(nearest("hunger", known), None);
    }
}
