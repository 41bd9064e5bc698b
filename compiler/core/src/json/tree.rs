//! Tokens to a tree.
//!
//! jsonc-parser reads the tokens. Its own tree is not used, since it takes several times the memory of ours and has
//! no limit on size, which for the IR of a very large type is the difference between fitting and not.

use std::collections::HashMap;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{BACKSLASH_HELP, Json, MAX_DEPTH, MAX_VALUES, Member, Range, Value};
use crate::diagnostic::{Code, Diagnostic};

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) fn build(file: &str, text: &str) -> Parsed<Json> {
    let body = text.trim_start_matches('\u{feff}');
    let options = ScannerOptions {
        allow_hexadecimal_numbers: false,
        allow_non_finite_numbers: false,
        ..ScannerOptions::default()
    };
    let scanner = Scanner::new(body, &options);
    let mut builder = Builder {
        file,
        text,
        scanner,
        shift: text.len() - body.len(),
        values: 0,
        token: None,
        range: Range::default(),
    };
    builder.advance()?;
    if builder.token.is_none() {
        return Err(builder.error(Code::Syntax, Range::default(), "invalid JSON: the file is empty").into());
    }
    let json = builder.value(0)?;
    if builder.token.is_some() {
        return Err(builder.expected("the end of the file").into());
    }
    Ok(json)
}

struct Builder<'a> {
    file: &'a str,
    text: &'a str,
    scanner: Scanner<'a>,
    /// The length of the byte-order mark, which the scanner does not see.
    shift: usize,
    values: usize,
    /// The next token and its place. At the end of the text there is none, and the place is that of the last.
    token: Option<Token<'a>>,
    range: Range,
}

impl Builder<'_> {
    fn advance(&mut self) -> Parsed<()> {
        loop {
            self.token = self.scanner.scan().map_err(|error| self.unreadable(&error))?;
            match self.token {
                Some(Token::CommentLine(_) | Token::CommentBlock(_)) => continue,
                Some(_) => self.range = self.range_of(self.scanner.token_start(), self.scanner.token_end()),
                None => {}
            }
            return if let Some(Token::String(_)) = self.token { self.refuse_stray_backslash() } else { Ok(()) };
        }
    }

    fn unreadable(&self, error: &ParseError) -> Diagnostic {
        let range = self.range_of(error.range().start, error.range().end);
        let rest = self.text.get(range.start as usize..).unwrap_or_default();
        let mut cause = error.kind().to_string();
        cause[..1].make_ascii_lowercase();
        let mut help = None;
        if let (ParseErrorKind::UnexpectedToken, Some(character)) = (error.kind(), rest.chars().next()) {
            cause = format!("unexpected character {character:?}");
            help = match character {
                '“' | '”' | '„' | '‘' | '’' => Some("write straight quotes, \""),
                '#' => Some("a comment starts with //"),
                _ if rest.starts_with("<<<<<<<") => Some("finish the merge that left this marker"),
                _ => None,
            };
        } else if let ParseErrorKind::String(_) = error.kind() {
            help = (cause.contains("escape") || cause.contains("hex")).then_some(BACKSLASH_HELP);
        }
        self.error(Code::Syntax, range, format!("invalid JSON: {cause}")).maybe_help(help.map(str::to_owned))
    }

    /// The scanner would silently drop a backslash that starts no escape, and `"behaviors\guard"` would name another file.
    fn refuse_stray_backslash(&self) -> Parsed<()> {
        let mut characters = self.text[self.range.start as usize..self.range.end as usize].chars();
        while characters.any(|character| character == '\\') {
            if let Some(next) = characters.next().filter(|&next| !"\"'\\/bfnrtu".contains(next)) {
                let message = format!("invalid JSON: \\{next} is not an escape");
                return Err(self.error(Code::Syntax, self.range, message).help(BACKSLASH_HELP).into());
            }
        }
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Parsed<Json> {
        self.values += 1;
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            let limit = if depth > MAX_DEPTH {
                format!("{MAX_DEPTH} levels of nesting")
            } else {
                format!("{MAX_VALUES} values")
            };
            return Err(self.error(Code::TooLarge, self.range, format!("the JSON has more than {limit}")).into());
        }
        let start = self.range.start;
        let value = match &self.token {
            Some(Token::Null) => Value::Null,
            Some(Token::Boolean(flag)) => Value::Bool(*flag),
            Some(Token::String(text)) => Value::String(text.as_ref().into()),
            Some(Token::Number(text)) => Value::Number(text.parse().map_err(|_| self.expected("a number"))?),
            Some(Token::OpenBracket) => {
                Value::Array(self.items(Token::CloseBracket, "`,` or `]`", |builder| builder.value(depth + 1))?)
            }
            Some(Token::OpenBrace) => {
                let members = self.items(Token::CloseBrace, "`,` or `}`", |builder| builder.member(depth + 1))?;
                self.refuse_repeated_key(&members)?;
                Value::Object(members)
            }
            Some(Token::Word(_)) => return Err(self.expected("a value").help("a string needs quotes").into()),
            _ => return Err(self.expected("a value").into()),
        };
        let range = Range { start, end: self.range.end };
        self.advance()?;
        Ok(Json { value, range })
    }

    /// From an opening bracket up to its `close`, which is left as the next token.
    fn items<T>(
        &mut self,
        close: Token,
        follows: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Box<[T]>> {
        let (opening, mut items) = (self.range, Vec::new());
        self.advance()?;
        while self.token.as_ref() != Some(&close) {
            if self.token.is_none() {
                return Err(self
                    .error(Code::Syntax, opening, "invalid JSON: the file ends before this is closed")
                    .into());
            }
            items.push(item(self)?);
            match &self.token {
                Some(Token::Comma) => self.advance()?,
                Some(token) if *token != close => return Err(self.expected(follows).into()),
                _ => {}
            }
        }
        Ok(items.into())
    }

    fn member(&mut self, depth: usize) -> Parsed<Member> {
        let key_range = self.range;
        let key = match &self.token {
            Some(Token::String(key)) => key.as_ref().into(),
            Some(Token::Word(key)) => (*key).into(),
            _ => return Err(self.expected("a key").into()),
        };
        self.advance()?;
        if self.token != Some(Token::Colon) {
            return Err(self.expected("`:`").into());
        }
        self.advance()?;
        Ok(Member { key, key_range, value: self.value(depth)? })
    }

    fn refuse_repeated_key(&self, members: &[Member]) -> Parsed<()> {
        // Nearly all objects are small, and a table would cost them more than it saves.
        let repeat = if members.len() <= 16 {
            let earlier = |at: usize| members[..at].iter().find(|first| first.key == members[at].key);
            (0..members.len()).find_map(|at| Some((earlier(at)?, &members[at])))
        } else {
            let mut seen = HashMap::with_capacity(members.len());
            members.iter().find_map(|member| Some((seen.insert(&member.key, member)?, member)))
        };
        let Some((first, second)) = repeat else { return Ok(()) };
        let error = self
            .error(Code::DuplicateKey, second.key_range, format!("the key {} is written twice", second.key))
            .label("written again here")
            .related(first.key_range.in_file(self.file), "first written here")
            .help("remove one of the two");
        Err(error.into())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let place = if self.token.is_some() { "found this instead" } else { "the file ends after this" };
        self.error(Code::Syntax, self.range, format!("invalid JSON: expected {what}")).label(place)
    }

    fn error(&self, code: Code, range: Range, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, range.in_file(self.file), message)
    }

    fn range_of(&self, start: usize, end: usize) -> Range {
        Range { start: (start + self.shift) as u32, end: (end + self.shift) as u32 }
    }
}
