//! Bounds the depth of a syntax tree before it is built, since swc recurses over it and cannot be told to stop.
//!
//! The scan only skips strings, comments and regular expressions, and counts what could deepen the tree.

use std::mem::{replace, take};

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

#[derive(Default)]
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    level: Level,
    around: Vec<Level>,
    /// The last token ended a value, so a `/` divides and does not start a regular expression.
    after_value: bool,
    /// The last token was one of [`CONDITIONAL`].
    after_conditional: bool,
    may_start_statement: bool,
}

pub fn check(text: &str) -> Result<(), TooDeep> {
    let mut scanner = Scanner { bytes: text.as_bytes(), ..Scanner::default() };
    while let Some(first) = scanner.skip_blanks() {
        let start = scanner.at;
        let opened = scanner.token(first);
        let Scanner { level, around, .. } = &mut scanner;
        let depth = level.outer + level.statements + level.operators + level.angles;
        if let Some(opener) = opened {
            around.push(replace(level, Level { outer: depth, opener, ..Level::default() }));
        }
        if around.len() + level.angles > limits::NESTING {
            return Err(TooDeep::Brackets(start));
        }
        if depth > limits::CHAIN {
            return Err(TooDeep::Chain(start));
        }
    }
    Ok(())
}

impl Scanner<'_> {
    /// Skips space and comments, and gives the first byte of the next token.
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            let (bytes, at) = (self.bytes, self.at);
            self.at = match bytes.get(at..)? {
                [b'\n' | b'\r', ..] => {
                    self.may_start_statement |= self.after_value;
                    at + 1
                }
                [b' ' | b'\t', ..] => at + 1,
                [b'/', b'/', ..] => find(bytes, at, |rest| matches!(rest[0], b'\n' | b'\r')),
                [b'/', b'*', ..] => find(bytes, at + 2, |rest| rest.starts_with(b"*/")) + 2,
                rest => return rest.first().copied(),
            };
        }
    }

    /// Counts the token that starts with `first`, and gives the bracket that it opens, if any.
    fn token(&mut self, first: u8) -> Option<Opener> {
        let (was_value, was_conditional) = (take(&mut self.after_value), take(&mut self.after_conditional));
        let (starts_statement, level) = (take(&mut self.may_start_statement), &mut self.level);
        self.at += 1;
        match first {
            b'"' | b'\'' => self.skip_quoted(first),
            b'/' if !was_value => self.skip_quoted(first),
            b'`' => {
                level.operators += 1;
                return self.skip_template();
            }
            b'(' | b'[' | b'{' => {
                level.operators += 1;
                return Some(if was_conditional { Opener::Condition } else { Opener::Bracket });
            }
            b')' | b']' | b'}' => {
                let closed = level.opener;
                *level = self.around.pop().unwrap_or(*level);
                (self.after_value, self.may_start_statement) = (closed != Opener::Condition, first == b'}');
                if closed == Opener::Substitution {
                    return self.skip_template();
                }
            }
            b';' => (level.operators, level.angles, self.may_start_statement) = (0, 0, true),
            b',' => level.operators = 0,
            b'<' => level.angles += 1,
            b'>' => (level.operators, level.angles) = (level.operators + 1, level.angles.saturating_sub(1)),
            // After a value, `!`, `++` and `--` are postfix.
            b'!' => (level.operators, self.after_value) = (level.operators + 1, was_value),
            b'+' | b'-' if self.bytes.get(self.at) == Some(&first) => {
                (self.at, level.operators, self.after_value) = (self.at + 1, level.operators + 1, was_value);
            }
            _ if is_word(first) => self.word(starts_statement),
            _ => level.operators += 1,
        }
        None
    }

    fn word(&mut self, starts_statement: bool) {
        let (start, level) = (self.at - 1, &mut self.level);
        self.at = find(self.bytes, self.at, |rest| !is_word(rest[0]));
        // After a dot, even a keyword is only a name.
        let word = if self.bytes[..start].ends_with(b".") { &[] } else { &self.bytes[start..self.at] };
        if starts_statement && !CONTINUING.contains(&word) && !INFIX.contains(&word) {
            (level.statements, level.operators, level.angles) = (0, 0, 0);
        }
        if CONDITIONAL.contains(&word) || word == b"else" || word == b"do" {
            level.statements += 1;
            self.after_conditional = CONDITIONAL.contains(&word);
        } else if INFIX.contains(&word) || PREFIX.contains(&word) {
            level.operators += 1;
        } else {
            self.after_value = true;
        }
    }

    /// Skips the rest of a string or a regular expression, neither of which can leave its line.
    fn skip_quoted(&mut self, quote: u8) {
        let mut in_class = false;
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            match byte {
                b'\\' => self.at += if self.bytes[self.at..].starts_with(b"\r\n") { 2 } else { 1 },
                b'[' | b']' if quote == b'/' => in_class = byte == b'[',
                b'\n' | b'\r' => break,
                _ if byte == quote && !in_class => break,
                _ => {}
            }
        }
        self.after_value = true;
    }

    /// Skips the text of a template, up to its end or into its next substitution.
    fn skip_template(&mut self) -> Option<Opener> {
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'`' => break,
                b'$' if self.bytes.get(self.at) == Some(&b'{') => {
                    (self.at, self.after_value) = (self.at + 1, false);
                    return Some(Opener::Substitution);
                }
                _ => {}
            }
        }
        self.after_value = true;
        None
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn find(bytes: &[u8], from: usize, stops: impl Fn(&[u8]) -> bool) -> usize {
    (from..bytes.len()).find(|&at| stops(&bytes[at..])).unwrap_or(bytes.len())
}
