//! An expectation as a sentence, for one that has no name.

use super::{Expectation, Landmark, Part, Time, Wanted};
use crate::playback::Playback;
use crate::trace::Shown;
use crate::values::Given;

impl Expectation {
    /// Its name, or else what it says in words.
    pub fn title(&self, playback: &Playback) -> String {
        let time = match self.time {
            Time::At(tick) => format!("at tick {tick}"),
            Time::By(tick) => format!("by tick {tick}"),
            Time::Always(from, to) => format!("from tick {from} to {to}"),
        };
        let claim = |is_negated| match self.parts.is_empty() {
            true => "is there".to_owned(),
            false => self.parts.iter().map(|part| part.words(playback, is_negated)).collect::<Vec<_>>().join(" and "),
        };
        let is_of_each = self.subjects.is_many() && self.shared_parts().count() < self.parts.len().max(1);
        let anyone = if self.is_negated { "everyone" } else { "someone" };
        let who =
            if is_of_each { self.subjects.counted_words() } else { self.subjects.words().unwrap_or(anyone.into()) };
        self.name.clone().unwrap_or_else(|| match self.is_negated && (self.parts.len() > 1 || is_of_each) {
            true => format!("{time}, it is not so that {who} {}", claim(false)),
            false => format!("{time}, {who} {}", claim(self.is_negated)),
        })
    }
}

impl Part {
    fn words(&self, playback: &Playback, is_negated: bool) -> String {
        let (is, has) = if is_negated { ("is not", "does not have") } else { ("is", "has") };
        match self {
            Self::Rule(rule) => format!("{is} in rule {rule}"),
            Self::Label(label) => format!("{is} in task {label}"),
            Self::Fact(name, Wanted::Exactly(Given::Value(value))) => {
                format!("{has} {name} {}", Shown(value.clone(), playback.names()))
            }
            Self::Fact(name, Wanted::Exactly(Given::Entity(id))) => format!("{has} {name} {id}"),
            Self::Fact(name, Wanted::Between(min, max)) => {
                let bounds = [min.map(|min| format!("at least {min}")), max.map(|max| format!("at most {max}"))];
                format!("{has} {name} {}", bounds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
            }
            Self::Near(Landmark::Point(point), within) => {
                format!("{is} within {within} m of {}", Shown((*point).into(), playback.names()))
            }
            Self::Near(Landmark::Entity(id), within) => format!("{is} within {within} m of {id}"),
            Self::Apart(metres) => format!("{is} at least {metres} m from the others"),
            Self::Event(name, data) => {
                let data = if data.is_null() { String::new() } else { format!(" with {data}") };
                format!("emits {}{name}{data}", if is_negated { "no " } else { "" })
            }
        }
    }
}
