//! `npcc explain`. The manual's pages of errors and of vocabulary are this command's output.

mod vocabulary;

use std::io::{self, Write};

use npcc_core::diagnostic::{Code, Severity, did_you_mean};

use crate::exit::{Failure, Outcome};

const INTRODUCTION: &str = include_str!("explain/introduction.md");

/// Each code has a `###` section in one of these. The tests compile every example marked `wrong` or `right`.
const CHAPTERS: [&str; 6] = [
    include_str!("explain/files.md"),
    include_str!("explain/modules.md"),
    include_str!("explain/expressions.md"),
    include_str!("explain/rules.md"),
    include_str!("explain/scenes.md"),
    include_str!("explain/warnings.md"),
];

/// Only behaviours are searched for `npcc-allow` comments, so these cannot be silenced.
const SCENE_WARNINGS: [Code; 3] = [Code::FarFromOrigin, Code::IgnoredData, Code::UnmatchedKind];

#[derive(clap::Args)]
pub struct Args {
    /// A code such as unknown-fact, or one of actions, reads and operations; without one, the codes are listed
    code: Option<String>,
    /// Print a whole page of the manual, as Markdown
    #[arg(long, value_enum, conflicts_with = "code")]
    page: Option<Page>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Page {
    Errors,
    Vocabulary,
}

pub fn run(args: Args) -> Outcome {
    let text = match (args.page, args.code) {
        (Some(Page::Errors), _) => format!("{INTRODUCTION}\n{}", CHAPTERS.join("\n")),
        (Some(Page::Vocabulary), _) => {
            format!("{}\n{}", vocabulary::INTRODUCTION, vocabulary::TOPICS.map(|(_, table)| table()).join("\n"))
        }
        (None, Some(name)) => explain(&name)?,
        (None, None) => Code::ALL.iter().map(|code| format!("{:<9}{code}\n", code.severity().name())).collect(),
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

pub fn explain(name: &str) -> Outcome<String> {
    // People paste the whole of `error[unknown-fact]:`.
    let name = name.rsplit('[').next().unwrap_or(name).trim_end_matches([']', ':']).to_lowercase().replace('_', "-");
    if let Some((_, table)) = vocabulary::TOPICS.iter().find(|(topic, _)| *topic == name) {
        return Ok(table());
    }
    let Some((code, section)) = Code::from_name(&name).and_then(|code| Some((code, section(code)?))) else {
        let known = Code::ALL.iter().map(|code| code.name()).chain(vocabulary::TOPICS.map(|(topic, _)| topic));
        let hint = did_you_mean(&name, known).unwrap_or_else(|| "`npcc explain` lists them".into());
        return Err(Failure::Unable(format!("there is no code {name}; {hint}")));
    };
    let mut text = format!("{}[{code}]\n\n", code.severity().name());
    let mut in_example = false;
    for line in section.trim().lines() {
        if line.starts_with("```") {
            in_example = !in_example;
            text += match line.rsplit(' ').next() {
                Some("wrong") => "For example:\n\n",
                Some("right") => "Instead:\n\n",
                _ => "",
            };
        } else {
            text += &format!("{}{line}\n", if in_example { "    " } else { "" });
        }
    }
    if code.severity() == Severity::Warning && !SCENE_WARNINGS.contains(&code) {
        text += &format!("\nIf it is what you mean, put `// npcc-allow {code}` on the line or above it.\n");
    }
    Ok(text)
}

fn section(code: Code) -> Option<&'static str> {
    let mut sections = CHAPTERS.iter().flat_map(|chapter| chapter.split("\n### ").skip(1));
    sections.find_map(|section| section.strip_prefix(code.name()).filter(|rest| rest.starts_with(['\r', '\n'])))
}
