//! What a module imports and exports, read from its syntax tree once types are stripped.

mod commonjs;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_utils::find_pat_ids;
use swc_ecma_visit::{Visit, VisitWith};

use crate::files::Language;

#[derive(Default)]
pub struct Linkage {
    pub is_commonjs: bool,
    pub imports: Vec<Import>,
    /// Each name that it can be seen to export. One that is passed on has its specifier and its name there.
    pub exports: BTreeMap<String, Option<(String, String)>>,
    /// The specifiers of the modules whose names it passes on wholesale.
    pub passes_on: Vec<String>,
    pub default_export: Option<Range<usize>>,
}

pub struct Import {
    pub specifier: String,
    pub at: Range<usize>,
    pub kind: ImportKind,
    pub names: Vec<ImportedName>,
    /// For `import * as x`, the `y` of each `x.y`.
    pub members: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImportKind {
    Static,
    /// `import()`. This and a `require` may name a missing module, so long as they do not run.
    Dynamic,
    Require,
}

pub struct ImportedName {
    pub name: String,
    pub at: Range<usize>,
    /// TypeScript that only passes a name on does not say whether it is a value.
    pub may_be_type: bool,
}

impl Linkage {
    pub fn of(program: &Program, language: Language, file_start: BytePos) -> Self {
        let items = program.as_module().map_or(&[][..], |module| &module.body);
        let declarations: Vec<&ModuleDecl> = items.iter().filter_map(ModuleItem::as_module_decl).collect();
        let mut finder =
            Finder { file_start, language, linkage: Self::default(), uses: Uses::default(), bindings: HashMap::new() };
        program.visit_with(&mut finder.uses);
        declarations.iter().filter_map(|declaration| declaration.as_import()).for_each(|import| finder.import(import));
        declarations.iter().for_each(|declaration| finder.export(declaration));
        let may_be_commonjs = language == Language::JavaScript || finder.uses.names.contains("module");
        if declarations.is_empty() && may_be_commonjs {
            finder.linkage.is_commonjs = true;
            commonjs::find_exports(program, &mut finder.linkage);
        }
        for (specifier, span, kind) in std::mem::take(&mut finder.uses.calls) {
            if kind == ImportKind::Dynamic || finder.linkage.is_commonjs {
                finder.add(specifier, span, kind);
            }
        }
        finder.linkage
    }
}

struct Finder {
    linkage: Linkage,
    language: Language,
    file_start: BytePos,
    uses: Uses,
    /// By its local name, each imported name's specifier and its name there.
    bindings: HashMap<String, (String, String)>,
}

impl Finder {
    fn import(&mut self, import: &ImportDecl) {
        let source = text(&import.src);
        let (mut names, mut members) = (Vec::new(), Vec::new());
        for specifier in &import.specifiers {
            let local = specifier.local().sym.to_string();
            let (name, span) = match specifier {
                ImportSpecifier::Named(ImportNamedSpecifier { imported: Some(name), .. }) => {
                    (name.atom().to_string(), name.span())
                }
                ImportSpecifier::Named(name) => (local.clone(), name.span),
                ImportSpecifier::Default(name) => ("default".into(), name.span),
                ImportSpecifier::Namespace(_) => {
                    members
                        .extend(self.uses.members.iter().filter(|(of, _)| *of == local).map(|(_, name)| name.clone()));
                    continue;
                }
            };
            names.push(self.name(name.clone(), span, !self.uses.names.contains(&local)));
            self.bindings.insert(local, (source.clone(), name));
        }
        let added = self.add(source, import.src.span, ImportKind::Static);
        (added.names, added.members) = (names, members);
    }

    fn export(&mut self, declaration: &ModuleDecl) {
        match declaration {
            ModuleDecl::ExportNamed(export) => self.export_list(export),
            ModuleDecl::ExportAll(export) => {
                self.linkage.passes_on.push(text(&export.src));
                self.add(text(&export.src), export.src.span, ImportKind::Static);
            }
            ModuleDecl::ExportDecl(export) => {
                let names: Vec<Ident> = match &export.decl {
                    Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => vec![ident.clone()],
                    Decl::Var(variables) => find_pat_ids(&variables.decls),
                    _ => Vec::new(),
                };
                names.into_iter().for_each(|name| self.exported(&name.sym, name.span, None));
            }
            ModuleDecl::ExportDefaultExpr(export) => self.exported("default", export.expr.span(), None),
            ModuleDecl::ExportDefaultDecl(export) => self.exported("default", export.span, None),
            _ => {}
        }
    }

    fn export_list(&mut self, export: &NamedExport) {
        let mut names = Vec::new();
        for specifier in &export.specifiers {
            match specifier {
                ExportSpecifier::Named(ExportNamedSpecifier { span, orig, exported, .. }) => {
                    let inner = orig.atom().to_string();
                    let source = match &export.src {
                        Some(source) => Some((text(source), inner.clone())),
                        None => self.bindings.get(&inner).cloned(),
                    };
                    self.exported(&exported.as_ref().unwrap_or(orig).atom(), *span, source);
                    names.push(self.name(inner, orig.span(), true));
                }
                ExportSpecifier::Namespace(all) => self.exported(&all.name.atom(), all.span, None),
                ExportSpecifier::Default(_) => {}
            }
        }
        if let Some(source) = &export.src {
            self.add(text(source), source.span, ImportKind::Static).names = names;
        }
    }

    fn exported(&mut self, name: &str, span: Span, source: Option<(String, String)>) {
        if name == "default" {
            self.linkage.default_export = Some(self.range(span));
        }
        self.linkage.exports.insert(name.to_owned(), source);
    }

    fn name(&self, name: String, span: Span, is_unused: bool) -> ImportedName {
        ImportedName { name, at: self.range(span), may_be_type: is_unused && self.language == Language::TypeScript }
    }

    fn add(&mut self, specifier: String, span: Span, kind: ImportKind) -> &mut Import {
        let import = Import { specifier, at: self.range(span), kind, names: Vec::new(), members: Vec::new() };
        self.linkage.imports.push_mut(import)
    }

    fn range(&self, span: Span) -> Range<usize> {
        let offset = |at: BytePos| if span.is_dummy() { 0 } else { at.0.saturating_sub(self.file_start.0) as usize };
        offset(span.lo)..offset(span.hi)
    }
}

/// What a module's code does with names, whatever their scope.
#[derive(Default)]
struct Uses {
    names: HashSet<String>,
    /// Each `x.y`, and each `{ y } = x`.
    members: HashSet<(String, String)>,
    calls: Vec<(String, Span, ImportKind)>,
}

impl Visit for Uses {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Ident(name) if !self.names.contains(&*name.sym) => drop(self.names.insert(name.sym.to_string())),
            _ => expr.visit_children_with(self),
        }
    }

    fn visit_prop(&mut self, property: &Prop) {
        self.names.extend(property.as_shorthand().map(|name| name.sym.to_string()));
        property.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if let (Expr::Ident(object), MemberProp::Ident(name)) = (&*member.obj, &member.prop) {
            self.members.insert((object.sym.to_string(), name.sym.to_string()));
        }
        member.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        if let (Pat::Object(pattern), Some(Expr::Ident(object))) = (&declarator.name, declarator.init.as_deref()) {
            let names = pattern.props.iter().filter_map(|property| match property {
                ObjectPatProp::KeyValue(pair) => Some(&pair.key.as_ident()?.sym),
                ObjectPatProp::Assign(name) => Some(&name.key.sym),
                ObjectPatProp::Rest(_) => None,
            });
            self.members.extend(names.map(|name| (object.sym.to_string(), name.to_string())));
        }
        declarator.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let required = commonjs::required_by(call).map(|specifier| (specifier, ImportKind::Require));
        let imported =
            literal_argument(call, 0).filter(|_| call.callee.is_import()).map(|it| (it, ImportKind::Dynamic));
        self.calls.extend(required.or(imported).map(|(specifier, kind)| (specifier, call.args[0].span(), kind)));
        call.visit_children_with(self);
    }
}

fn literal_argument(call: &CallExpr, index: usize) -> Option<String> {
    match &*call.args.get(index)?.expr {
        Expr::Lit(Lit::Str(literal)) => Some(text(literal)),
        Expr::Tpl(Tpl { quasis, exprs, .. }) if exprs.is_empty() => Some(quasis.first()?.raw.to_string()),
        _ => None,
    }
}

fn text(literal: &Str) -> String {
    literal.value.to_string_lossy().into()
}
