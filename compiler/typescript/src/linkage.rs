//! What a module imports and exports, read from its syntax tree once types are stripped.

use std::collections::BTreeSet;
use std::ops::Range;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::files::Language;

#[derive(Default)]
pub struct Linkage {
    pub imports: Vec<Import>,
    pub default_export: Option<Range<usize>>,
    /// For a CommonJS module, the names that it can be seen to export.
    pub commonjs_exports: Option<BTreeSet<String>>,
    /// The exported types whose names no value has.
    pub type_exports: BTreeSet<String>,
}

pub struct Import {
    pub specifier: String,
    pub at: Range<usize>,
    /// The exports that it asks for, and where.
    pub names: Vec<(String, Range<usize>)>,
    /// A `require` or an `import()` is an error only if it runs.
    pub is_optional: bool,
}

impl Linkage {
    /// `type_exports` is what [`exported_types`] found before they were stripped.
    pub fn of(program: &Program, language: Language, file_start: BytePos, type_exports: BTreeSet<String>) -> Self {
        let has_declarations = program.as_module().is_some_and(|module| module.body.iter().any(|item| !item.is_stmt()));
        let commonjs_exports = (language == Language::JavaScript && !has_declarations).then(BTreeSet::new);
        let mut finder = Finder { linkage: Self { commonjs_exports, type_exports, ..Self::default() }, file_start };
        program.visit_with(&mut finder);
        finder.linkage
    }
}

pub fn exported_types(module: &Module) -> BTreeSet<String> {
    let exports = module.body.iter().filter_map(|item| item.as_module_decl()?.as_export_decl());
    let names = exports.filter_map(|export| match &export.decl {
        Decl::TsInterface(interface) => Some(&interface.id),
        Decl::TsTypeAlias(alias) => Some(&alias.id),
        _ => None,
    });
    names.map(|name| name.sym.to_string()).collect()
}

struct Finder {
    linkage: Linkage,
    file_start: BytePos,
}

impl Finder {
    fn range(&self, span: Span) -> Range<usize> {
        let offset = |at: BytePos| if span.is_dummy() { 0 } else { at.0.saturating_sub(self.file_start.0) as usize };
        offset(span.lo)..offset(span.hi)
    }

    fn import(&mut self, specifier: &Str, names: Vec<(String, Span)>, is_optional: bool) {
        self.linkage.imports.push(Import {
            specifier: specifier.value.to_string_lossy().into(),
            at: self.range(specifier.span),
            names: names.into_iter().map(|(name, span)| (name, self.range(span))).collect(),
            is_optional,
        });
    }

    fn default_export(&mut self, span: Span) {
        self.linkage.default_export = Some(self.range(span));
    }

    fn commonjs_export(&mut self, name: &str) {
        if let Some(names) = &mut self.linkage.commonjs_exports {
            names.insert(name.to_owned());
        }
    }
}

impl Visit for Finder {
    fn visit_ident(&mut self, name: &Ident) {
        self.linkage.type_exports.remove(&*name.sym);
    }

    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        let named = |name: &ModuleExportName| (name.atom().to_string(), name.span());
        match declaration {
            ModuleDecl::Import(import) => {
                let names = import.specifiers.iter().filter_map(|specifier| match specifier {
                    ImportSpecifier::Named(ImportNamedSpecifier { imported: Some(name), .. }) => Some(named(name)),
                    ImportSpecifier::Named(name) => Some((name.local.sym.to_string(), name.span)),
                    ImportSpecifier::Default(name) => Some(("default".into(), name.span)),
                    ImportSpecifier::Namespace(_) => None,
                });
                self.import(&import.src, names.collect(), false);
            }
            ModuleDecl::ExportNamed(export) => {
                let specifiers = || export.specifiers.iter().filter_map(ExportSpecifier::as_named);
                if let Some(found) =
                    specifiers().find(|it| &**it.exported.as_ref().unwrap_or(&it.orig).atom() == "default")
                {
                    self.default_export(found.span);
                }
                if let Some(source) = &export.src {
                    self.import(source, specifiers().map(|specifier| named(&specifier.orig)).collect(), false);
                }
            }
            ModuleDecl::ExportAll(export) => self.import(&export.src, Vec::new(), false),
            ModuleDecl::ExportDefaultExpr(export) => self.default_export(export.expr.span()),
            ModuleDecl::ExportDefaultDecl(export) => self.default_export(export.span),
            _ => {}
        }
        declaration.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let is_require = matches!(&call.callee, Callee::Expr(callee) if callee.is_ident_ref_to("require"));
        if (call.callee.is_import() || is_require && self.linkage.commonjs_exports.is_some())
            && let Some(Expr::Lit(Lit::Str(specifier))) = call.args.first().map(|argument| &*argument.expr)
        {
            self.import(specifier, Vec::new(), true);
        }
        call.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        if let AssignTarget::Simple(SimpleAssignTarget::Member(target)) = &assignment.left {
            let is_module_exports =
                |member: &MemberExpr| member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports");
            if let MemberProp::Ident(name) = &target.prop
                && (target.obj.is_ident_ref_to("exports") || target.obj.as_member().is_some_and(is_module_exports))
            {
                self.commonjs_export(&name.sym);
            } else if is_module_exports(target)
                && let Expr::Object(object) = &*assignment.right
            {
                for property in object.props.iter().filter_map(PropOrSpread::as_prop) {
                    match &**property {
                        Prop::Shorthand(name) => self.commonjs_export(&name.sym),
                        Prop::KeyValue(KeyValueProp { key: PropName::Ident(name), .. })
                        | Prop::Method(MethodProp { key: PropName::Ident(name), .. }) => {
                            self.commonjs_export(&name.sym)
                        }
                        _ => {}
                    }
                }
            }
        }
        assignment.visit_children_with(self);
    }
}
