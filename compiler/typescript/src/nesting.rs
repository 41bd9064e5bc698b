//! Bounds the depth of a syntax tree before it is built, since swc recurses over it and cannot be told to stop.
//!
//! The scan only skips strings, comments and regular expressions, and counts what could deepen the tree.

use crate::limits;

/// Where the text first goes past a limit.
#[derive(Debug, PartialEq, Eq)]
pub enum TooDeep {
    Brackets(usize),
    Chain(usize),
}

/// What is pending inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The depth of the levels around this one.
    outer: usize,
    /// `if`, `else`, loops and labels that the current statement lies in.
    statements: usize,
    operators: usize,
    /// `<` that may have opened type arguments.
    angles: usize,
    opener: Opener,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Opener {
    #[default]
    Bracket,
    /// The parenthesis after `if` or a loop, whose end does not end an expression.
    Condition,
    Substitution,
}

const CONDITIONAL: [&[u8]; 4] = [b"if", b"while", b"for", b"with"];
/// Words that go on with the statement before them.
const CONTINUING: [&[u8]; 4] = [b"else", b"catch", b"finally", b"while"];
const INFIX: [&[u8]; 6] = [b"as", b"satisfies", b"in", b"instanceof", b"extends", b"of"];
const PREFIX: [&[u8]; 11] =
    [b"new", b"typeof", b"void", b"delete", b"await", b"yield", b"keyof", b"readonly", b"return", b"case", b"throw"];

pub fn check(text: &str) -> Result<(), TooDeep> {
    let bytes = text.as_bytes();
    let mut around: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let (mut at, mut after_value, mut after_conditional, mut may_start_statement) = (0, false, false, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match (byte, bytes.get(at)) {
            (b'\n' | b'\r', _) => may_start_statement |= after_value,
            (b' ' | b'\t', _) => {}
            (b'/', Some(b'/')) => at = find(bytes, at, |rest| matches!(rest[0], b'\n' | b'\r')),
            (b'/', Some(b'*')) => at = find(bytes, at + 1, |rest| rest.starts_with(b"*/")) + 2,
            _ => {
                let (was_value, was_conditional) = (after_value, after_conditional);
                let starts_statement = std::mem::take(&mut may_start_statement);
                (after_value, after_conditional) = (false, false);
                let mut opened = None;
                let mut template_goes_on = false;
                match byte {
                    b'"' | b'\'' => (at, after_value) = (skip_quoted(bytes, at, byte), true),
                    b'/' if !was_value => (at, after_value) = (skip_quoted(bytes, at, b'/'), true),
                    b'`' => (level.operators, template_goes_on) = (level.operators + 1, true),
                    b'(' | b'[' | b'{' => {
                        level.operators += 1;
                        opened = Some(if was_conditional { Opener::Condition } else { Opener::Bracket });
                    }
                    b')' | b']' | b'}' => {
                        template_goes_on = level.opener == Opener::Substitution;
                        after_value = level.opener != Opener::Condition;
                        may_start_statement = byte == b'}';
                        level = around.pop().unwrap_or(level);
                    }
                    b';' => (level.operators, level.angles, may_start_statement) = (0, 0, true),
                    b',' => level.operators = 0,
                    b'<' => level.angles += 1,
                    b'>' => (level.operators, level.angles) = (level.operators + 1, level.angles.saturating_sub(1)),
                    // After a value, `!`, `++` and `--` are postfix.
                    b'!' => (level.operators, after_value) = (level.operators + 1, was_value),
                    b'+' | b'-' if bytes.get(at) == Some(&byte) => {
                        (at, level.operators, after_value) = (at + 1, level.operators + 1, was_value);
                    }
                    _ if is_word(byte) => {
                        at = find(bytes, at, |rest| !is_word(rest[0]));
                        let is_property = start > 0 && bytes[start - 1] == b'.';
                        let word = if is_property { &[] } else { &bytes[start..at] };
                        if starts_statement && !CONTINUING.contains(&word) && !INFIX.contains(&word) {
                            (level.statements, level.operators, level.angles) = (0, 0, 0);
                        }
                        if CONDITIONAL.contains(&word) || word == b"else" || word == b"do" {
                            level.statements += 1;
                            after_conditional = CONDITIONAL.contains(&word);
                        } else if INFIX.contains(&word) || PREFIX.contains(&word) {
                            level.operators += 1;
                        } else {
                            after_value = true;
                        }
                    }
                    _ => level.operators += 1,
                }
                if template_goes_on {
                    (at, opened) = skip_template(bytes, at);
                    after_value = opened.is_none();
                }
                let depth = level.outer + level.statements + level.operators + level.angles;
                if let Some(opener) = opened {
                    around.push(std::mem::replace(&mut level, Level { outer: depth, opener, ..Level::default() }));
                }
                if around.len() + level.angles > limits::NESTING {
                    return Err(TooDeep::Brackets(start));
                }
                if depth > limits::CHAIN {
                    return Err(TooDeep::Chain(start));
                }
            }
        }
    }
    Ok(())
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn find(bytes: &[u8], from: usize, stops: impl Fn(&[u8]) -> bool) -> usize {
    (from..bytes.len()).find(|&at| stops(&bytes[at..])).unwrap_or(bytes.len())
}

/// Skips the rest of a string or a regular expression, neither of which can leave its line.
fn skip_quoted(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    let mut in_class = false;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 },
            b'[' | b']' if quote == b'/' => in_class = byte == b'[',
            b'\n' | b'\r' => break,
            _ if byte == quote && !in_class => break,
            _ => {}
        }
    }
    at
}

/// Skips the text of a template, up to its end or into its next substitution.
fn skip_template(bytes: &[u8], mut at: usize) -> (usize, Option<Opener>) {
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'`' => break,
            b'$' if bytes.get(at) == Some(&b'{') => return (at + 1, Some(Opener::Substitution)),
            _ => {}
        }
    }
    (at, None)
}
