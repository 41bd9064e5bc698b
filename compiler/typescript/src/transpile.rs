//! One file's text to JavaScript that QuickJS can run.

use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic, Span};
use swc_common::sync::Lrc;
use swc_common::{BytePos, FileName, GLOBALS, Globals, LineCol, Mark, SourceFile, SourceMap, Spanned};
use swc_ecma_ast::*;
use swc_ecma_codegen::text_writer::JsWriter;
use swc_ecma_codegen::{Config, Emitter};
use swc_ecma_parser::{EsSyntax, Syntax, TsSyntax, with_file_parser};
use swc_ecma_transforms_base::{fixer::fixer, hygiene::hygiene, resolver};
use swc_ecma_transforms_typescript::strip;
use swc_ecma_visit::VisitMutWith;

use crate::files::Language;
use crate::limits;
use crate::linkage::Linkage;
use crate::mark::Marker;
use crate::nesting::{self, TooDeep};
use crate::places::Places;
use crate::shims::Shims;

#[derive(Default)]
pub struct Transpiled {
    /// An ES module; or for CommonJS, a script that gives its body as a function.
    pub code: String,
    pub linkage: Linkage,
    /// A line and a column of `code`, both from 0, and the offset in the source that it came from; in order.
    origins: Vec<((u32, u32), u32)>,
}

impl Transpiled {
    /// The offset in the source of what is at a line and a column of the code, both from 1.
    pub fn origin(&self, line: u32, column: u32) -> Option<u32> {
        let position = (line.checked_sub(1)?, column.saturating_sub(1));
        let after = self.origins.partition_point(|&(from, _)| from <= position);
        let on_line = |index: usize| self.origins.get(index).filter(|((line, _), _)| *line == position.0);
        after.checked_sub(1).and_then(on_line).or_else(|| on_line(after)).map(|&(_, offset)| offset)
    }
}

#[derive(Default)]
pub struct Treatment<'a> {
    /// Where to number the module's ranges, and its index. The SDK and libraries are not marked.
    pub marking: Option<(&'a mut Places, usize)>,
    /// It lies in `node_modules`.
    pub is_installed: bool,
}

pub fn transpile(
    name: &Arc<str>,
    text: &str,
    language: Language,
    Treatment { marking, is_installed }: Treatment,
) -> Result<Transpiled, Vec<Diagnostic>> {
    nesting::check(text).map_err(|too_deep| vec![too_deep_error(name, too_deep)])?;
    let map: Lrc<SourceMap> = Lrc::default();
    let file = map.new_source_file(FileName::Anon.into(), text.to_owned());
    GLOBALS.set(&Globals::new(), || {
        let mut program = parse(name, &file, language)?;
        let (unresolved, top_level) = (Mark::new(), Mark::new());
        if language == Language::TypeScript {
            program.mutate(resolver(unresolved, top_level, true));
            program.mutate(strip(unresolved, top_level));
            program.mutate(hygiene());
        }
        let linkage = Linkage::of(&program, language, file.start_pos);
        if (is_installed || linkage.is_commonjs) && language != Language::Json {
            if language == Language::JavaScript {
                program.mutate(resolver(unresolved, top_level, false));
            }
            program.visit_mut_with(&mut Shims { unresolved });
        }
        if let Some((places, module)) = marking {
            program.visit_mut_with(&mut Marker::new(places, module, file.start_pos));
        }
        program.mutate(fixer(None));

        let (mut code, mut mappings) = (Vec::new(), Vec::<(BytePos, LineCol)>::new());
        let wr = JsWriter::new(map.clone(), "\n", &mut code, Some(&mut mappings));
        // In ASCII, a column is the same to swc and to QuickJS.
        let mut emitter = Emitter { cfg: Config::default().with_ascii_only(true), cm: map.clone(), comments: None, wr };
        emitter.emit_program(&program).expect("writing to memory cannot fail");
        let in_file = mappings.into_iter().filter(|(from, _)| (file.start_pos..=file.end_pos).contains(from));
        let lines_before = u32::from(linkage.is_commonjs);
        let origins = in_file.map(|(from, to)| ((lines_before + to.line, to.col), from.0 - file.start_pos.0)).collect();
        let code = String::from_utf8_lossy(&code);
        let code = if linkage.is_commonjs {
            format!("(function (exports, require, module) {{\n{code}\n}})")
        } else {
            code.into()
        };
        Ok(Transpiled { code, linkage, origins })
    })
}

fn parse(name: &Arc<str>, file: &SourceFile, language: Language) -> Result<Program, Vec<Diagnostic>> {
    let syntax_error = |span: swc_common::Span, message: &str| {
        let offset = |at: BytePos| (at.0.saturating_sub(file.start_pos.0) as usize).min(file.src.len());
        Diagnostic::new(Code::Syntax, Span::new(name.clone(), offset(span.lo)..offset(span.hi)), message)
    };
    let syntax = match language {
        Language::TypeScript => Syntax::Typescript(TsSyntax::default()),
        Language::JavaScript | Language::Json => {
            Syntax::Es(EsSyntax { import_attributes: true, allow_return_outside_function: true, ..EsSyntax::default() })
        }
    };
    let mut errors = Vec::new();
    let parsed = with_file_parser(file, syntax, EsVersion::latest(), None, &mut errors, |parser| match language {
        // Read as code, JSON keeps its positions, and may have comments and trailing commas.
        Language::Json => parser.parse_expr().map(|expr| {
            let export = ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { span: expr.span(), expr });
            Program::Module(Module { body: vec![export.into()], ..Module::default() })
        }),
        // CommonJS is a script, and strict only if it says so.
        Language::JavaScript => parser.parse_program(),
        Language::TypeScript => parser.parse_module().map(Program::Module),
    });
    let program = parsed.map_err(|error| errors.push(error)).ok();
    // What the parser says after its first complaint is mostly an echo of it.
    if let Some(first) = errors.iter().min_by_key(|error| error.span().lo) {
        let mut error = syntax_error(first.span(), &lower_first(&first.kind().msg()));
        let word = file.src.get(error.primary.span.start as usize..error.primary.span.end as usize);
        error.message = error.message.replace("'ident'", &format!("'{}'", word.unwrap_or_default()));
        if word == Some("@") {
            error.message = "decorators are not supported".into();
            error = error.help("call the decorator as a plain function");
        }
        return Err(vec![error]);
    }
    let mut program = program.unwrap_or(Program::Module(Module::default()));
    match &mut program {
        Program::Module(Module { shebang, .. }) | Program::Script(Script { shebang, .. }) => *shebang = None,
    }
    if language == Language::Json
        && let Program::Module(module) = &program
        && let [ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(export))] = &module.body[..]
    {
        let rest = &file.src[(export.span.hi.0 - file.start_pos.0) as usize..];
        let is_finished = rest.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//"));
        let trailing = (!is_finished).then(|| swc_common::Span::new(export.span.hi, file.end_pos));
        if let Some(span) = first_non_json(&export.expr).or(trailing) {
            return Err(vec![syntax_error(span, "this is not JSON")]);
        }
    }
    Ok(program)
}

fn first_non_json(expr: &Expr) -> Option<swc_common::Span> {
    match expr {
        Expr::Lit(Lit::Str(_) | Lit::Num(_) | Lit::Bool(_) | Lit::Null(_)) => None,
        Expr::Unary(UnaryExpr { op: op!(unary, "-"), arg, .. }) if matches!(**arg, Expr::Lit(Lit::Num(_))) => None,
        Expr::Array(array) => array.elems.iter().find_map(|element| match element {
            Some(ExprOrSpread { spread: None, expr }) => first_non_json(expr),
            _ => Some(array.span),
        }),
        Expr::Object(object) => object.props.iter().find_map(|entry| match entry.as_prop().map(|entry| &**entry) {
            Some(Prop::KeyValue(pair)) if !pair.key.is_computed() => first_non_json(&pair.value),
            _ => Some(entry.span()),
        }),
        other => Some(other.span()),
    }
}

fn lower_first(sentence: &str) -> String {
    let mut letters = sentence.trim_end_matches('.').chars();
    letters.next().map(|first| first.to_lowercase().chain(letters).collect()).unwrap_or_default()
}

fn too_deep_error(name: &Arc<str>, too_deep: TooDeep) -> Diagnostic {
    let (at, message) = match too_deep {
        TooDeep::Brackets(at) => (at, format!("brackets nest more than {} deep", limits::NESTING)),
        TooDeep::Chain(at) => (at, format!("one statement chains more than {} operations", limits::CHAIN)),
    };
    Diagnostic::new(Code::TooLarge, Span::new(name.clone(), at..at), message)
        .help("keep parts of it in variables, or build it in a loop")
}
