//! Points a package at the stand-ins for node that the SDK's `sandbox.ts` has.

use swc_common::Mark;
use swc_common::util::take::Take;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use crate::mark::hook;

pub struct Shims {
    /// The mark of names that the module does not declare.
    pub unresolved: Mark,
}

impl VisitMut for Shims {
    /// A behaviour itself gets an error for these names, since its `process.env` would silently be empty.
    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Ident(name) if name.ctxt.outer() == self.unresolved => match &*name.sym {
                "global" => name.sym = "globalThis".into(),
                "process" => name.sym = "__npcc_process".into(),
                _ => {}
            },
            _ => expr.visit_mut_children_with(self),
        }
    }

    /// lodash times its own set-up, to see whether a function is hot: `var stamp = now(), left = SPAN - (stamp - last)`.
    /// No result depends on that, so it is let through, by its shape since some builds are minified.
    fn visit_mut_var_decl(&mut self, declaration: &mut VarDecl) {
        declaration.visit_mut_children_with(self);
        if let [VarDeclarator { name: Pat::Ident(stamp), init: Some(reading), .. }, left] = &mut declaration.decls[..]
            && let Some((_, elapsed)) = left.init.as_deref().and_then(difference)
            && difference(elapsed).is_some_and(|(later, _)| later.is_ident_ref_to(&*stamp.sym))
            && let Expr::Call(CallExpr { callee: Callee::Expr(now), args, .. }) = &mut **reading
            && now.is_ident()
            && args.is_empty()
        {
            **reading = hook("stopwatch", [*now.take()]);
        }
    }
}

fn difference(expr: &Expr) -> Option<(&Expr, &Expr)> {
    expr.unwrap_parens().as_bin().filter(|binary| binary.op == op!(bin, "-")).map(|it| (&*it.left, &*it.right))
}
