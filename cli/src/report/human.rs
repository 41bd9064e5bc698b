//! A diagnostic for a person: a heading, the source with its labels, and the fix.
//!
//! miette draws the source. It is given an excerpt rather than the file, so that a line of a million characters, as
//! in generated JSON, is cut to the part that matters.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use npcc_core::diagnostic::{Diagnostic, Label, Sources};

use super::printable;

/// The most bytes shown of one line, and how many of them come before its label when it must be cut.
const WIDEST_LINE: usize = 180;
const LEAD_IN: usize = 50;
const LONGEST_MESSAGE: usize = 2000;

pub fn render(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let paint = |style: &str, text: &str| if colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() };
    let heading = format!("{}[{}]", diagnostic.severity().name(), diagnostic.code);
    let sentence = diagnostic.sentence();
    let sentence = printable(&sentence[..sentence.floor_char_boundary(LONGEST_MESSAGE)]);
    let mut out = format!(
        "{}: {}\n",
        paint(if diagnostic.is_error() { "1;31" } else { "1;33" }, &heading),
        paint("1", &sentence)
    );

    let mut labels: Vec<&Label> = std::iter::once(&diagnostic.primary).chain(&diagnostic.related).collect();
    while let Some(file) = labels.first().map(|label| label.span.file.clone()) {
        let in_file: Vec<&Label> = labels.extract_if(.., |label| label.span.file == file).collect();
        match Excerpt::new(&in_file, sources) {
            Some(excerpt) => out += &excerpt.draw(colour),
            None if sentence.contains(&*file) => {}
            None => drop(writeln!(out, "  in {}", printable(&file))),
        }
    }
    if let Some(help) = &diagnostic.help {
        let _ = writeln!(out, "  {} {}", paint("1;36", "help:"), printable(help).replace('\n', "\n        "));
    }
    out
}

/// The labelled lines of one file and their neighbours. All other lines are empty, which keeps the numbering.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    labels: Vec<LabeledSpan>,
    /// The true column of the first label, from 0.
    column: usize,
}

impl Excerpt {
    /// None if there is nothing to show: the file's text is unknown, or the problem is with the file as a whole.
    fn new(labels: &[&Label], sources: &Sources) -> Option<Self> {
        let first = &labels.first()?.span;
        let source = sources.get(&first.file).filter(|_| first.end > 0)?;
        let line_of = |label: &Label| sources.position(&label.span).line;
        let mut focus: BTreeMap<usize, usize> = BTreeMap::new();
        for label in labels {
            focus.entry(line_of(label)).or_insert(label.span.start as usize);
        }
        for line in focus.clone().into_keys().flat_map(|line| [line - 1, line + 1]) {
            focus.entry(line).or_insert(0);
        }

        let (mut text, mut lines_written) = (String::new(), 0);
        let mut spans = BTreeMap::new();
        for (line, offset) in focus {
            let Some(whole) = sources.line_range(&first.file, line) else { continue };
            if whole.start == source.len() && labels.iter().all(|label| line_of(label) != line) {
                continue;
            }
            let shown = window(source, whole.clone(), offset);
            text.extend(std::iter::repeat_n('\n', line - 1 - lines_written));
            text.push_str(if shown.start > whole.start { "..." } else { "" });
            for (index, label) in labels.iter().enumerate().filter(|(_, label)| line_of(label) == line) {
                // A span of many lines is marked on its first, which is enough to find it by.
                let [start, end] = [label.span.start, label.span.end].map(|at| source.floor_char_boundary(at as usize));
                if (shown.start..=shown.end).contains(&start) {
                    spans.insert(index, (text.len() + start - shown.start, end.clamp(start, shown.end) - start));
                }
            }
            // Blanks of the same length keep the offsets.
            let harmless = |c: char| if c.is_control() && c != '\t' { " ".repeat(c.len_utf8()) } else { c.into() };
            text.extend(source[shown.clone()].chars().map(harmless));
            text.push_str(if shown.end < whole.end { "...\n" } else { "\n" });
            lines_written = line;
        }
        let labels = spans.into_iter().map(|(index, span)| {
            let words = Some(printable(&labels[index].text).replace('\n', " ")).filter(|words| !words.is_empty());
            if index == 0 {
                LabeledSpan::new_primary_with_span(words, span)
            } else {
                LabeledSpan::new_with_span(words, span)
            }
        });
        let column = sources.position(first).column - 1;
        Some(Self { name: printable(&first.file).into(), text, labels: labels.collect(), column })
    }

    fn draw(&self, colour: bool) -> String {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let mut drawn = String::new();
        let _ = GraphicalReportHandler::new_themed(theme)
            .with_links(false)
            .with_context_lines(1)
            .render_report(&mut drawn, self);
        // miette starts with a heading of its own, which is empty here.
        let snippet = drawn.lines().skip_while(|line| !line.contains('╭'));
        snippet.map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

/// The part of `line` to show, around `focus`.
fn window(source: &str, line: Range<usize>, focus: usize) -> Range<usize> {
    if line.len() <= WIDEST_LINE {
        return line;
    }
    let start = source.floor_char_boundary(focus.saturating_sub(LEAD_IN).clamp(line.start, line.end));
    start..source.floor_char_boundary((start + WIDEST_LINE - LEAD_IN).min(line.end))
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let read = self.text.read_span(span, before, after)?;
        // miette asks without context only to print the place, and would count bytes of a line that may have been cut.
        let is_first = self.labels.first().is_some_and(|label| label.inner() == span);
        let column = if is_first && before + after == 0 { self.column } else { read.column() };
        // Its own count starts from the top of the text, which makes it join labels that are far apart.
        let lines = read.data().iter().filter(|&&byte| byte == b'\n').count();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            read.data(),
            *read.span(),
            read.line(),
            column,
            lines,
        )))
    }
}

impl miette::Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl std::error::Error for Excerpt {}

impl fmt::Display for Excerpt {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
