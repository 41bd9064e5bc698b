//! Runs a module graph in a fresh QuickJS, which can reach nothing but those modules and the SDK.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use npcc_core::diagnostic::{Code, Diagnostic, Span};
use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::WriteOptions;
use rquickjs::{Context, Ctx, Error, Exception, Function, Module, Object, Runtime, Value};

use crate::budget::{Budget, Pulse};
use crate::failure::{Failure, Trail};
use crate::files::Language;
use crate::modules::{ModuleGraph, Target};
use crate::transpile::{Treatment, transpile};
use crate::{Evaluation, LoadedGraph, Outcome, limits, operators};

/// In the engine, the SDK's modules are named `sdk:index` and so on, and the author's `module:0`.
const SDK_PREFIX: &str = "sdk:";
pub const MODULE_PREFIX: &str = "module:";
const FACADE_PREFIX: &str = "facade:";
const SDK_FACADE: &str = "facade:sdk";

/// No `Performance` or `WeakRef`, which would let two builds of one source differ. The SDK takes `Date`'s clock away.
type Intrinsics = (
    intrinsic::Date,
    intrinsic::Eval,
    intrinsic::RegExpCompiler,
    intrinsic::RegExp,
    intrinsic::Json,
    intrinsic::Proxy,
    intrinsic::MapSet,
    intrinsic::TypedArrays,
    intrinsic::Promise,
);

enum DefaultExport {
    Type { ir: String, places: String },
    Function,
    Other(&'static str),
}

pub fn run(graph: ModuleGraph, pulse: &Pulse) -> Evaluation {
    let graph = Rc::new(graph);
    let mut trail = Trail::default();
    let result = evaluate(&graph, pulse, &mut trail);
    let mut errors = operators::diagnostics(&graph, &trail.misused);
    let mut salvaged = None;
    let outcome = match result {
        Ok(DefaultExport::Type { ir, places }) => {
            let files: Vec<&str> = graph.modules.iter().map(|module| &*module.relative).collect();
            let ir = graph.places.attach(ir, &places, &files);
            if errors.is_empty() {
                Outcome::Type(ir)
            } else {
                salvaged = Some(ir);
                Outcome::Failed(errors)
            }
        }
        // What goes wrong after a misused operator is most likely its effect.
        _ if !errors.is_empty() => Outcome::Failed(errors),
        Ok(DefaultExport::Function) => Outcome::Helper,
        Ok(DefaultExport::Other(what)) => Outcome::Failed(vec![not_a_type(&graph, what)]),
        Err(failure) => {
            errors.push(failure.diagnostic(&graph, &trail));
            Outcome::Failed(errors)
        }
    };
    let graphs = trail.loaded.into_iter().filter_map(|(place, palette)| {
        let range = graph.places.range(place)?;
        let module = &graph.modules[range.module];
        let is_whole_file =
            module.language == Language::Json && module.transpiled.linkage.default_export == Some(range.bytes());
        is_whole_file.then(|| LoadedGraph { file: module.name.clone(), palette })
    });
    Evaluation { salvaged, printed: trail.printed, graphs: graphs.collect(), ..Evaluation::of(outcome) }
}

fn not_a_type(graph: &ModuleGraph, what: &str) -> Diagnostic {
    let entry = &graph.modules[0];
    let span = Span::new(entry.name.clone(), entry.transpiled.linkage.default_export.clone().unwrap_or_default());
    Diagnostic::new(Code::NoNpcType, span, format!("the default export is {what}, not an NPC type"))
        .help("write `export default npc({ ... })`; a helper module uses named exports")
}

fn evaluate(graph: &Rc<ModuleGraph>, pulse: &Pulse, trail: &mut Trail) -> Result<DefaultExport, Failure> {
    let runtime = Runtime::new().map_err(|_| Failure::OutOfMemory)?;
    runtime.set_memory_limit(limits::MEMORY);
    // Reference counting frees nearly everything; looking for cycles early took 40% of a large type's time.
    runtime.set_gc_threshold(limits::MEMORY / 8 * 7);
    runtime.set_max_stack_size(limits::SCRIPT_STACK);
    runtime.set_loader(Modules(graph.clone()), Modules(graph.clone()));
    let allow = |time| {
        let budget = Rc::new(Budget::new(pulse.clone(), time));
        let charged = budget.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || charged.charge())));
        budget
    };
    let context = Context::custom::<Intrinsics>(&runtime).map_err(|_| Failure::OutOfMemory)?;

    let hooks = format!("{SDK_PREFIX}hooks");
    let entry = format!("{MODULE_PREFIX}0");
    let budget = allow(limits::TIME);
    let ran = context.with(|ctx| {
        let ran = import(&ctx, &hooks).and_then(|_| offer_commonjs(&ctx, graph)).and_then(|()| import(&ctx, &entry));
        ran.map(drop).map_err(|error| Failure::caught(&ctx, error, budget.spent()))
    });
    let result = ran.and_then(|()| {
        let budget = allow(limits::EMITTING_TIME);
        context.with(|ctx| {
            default_export(&ctx, &hooks, &entry).map_err(|error| Failure::caught(&ctx, error, budget.spent()))
        })
    });
    // A module that used up its budget or its memory would leave the hooks none to answer with.
    allow(limits::TIME);
    runtime.set_memory_limit(2 * limits::MEMORY);
    let state = context.with(|ctx| import(&ctx, &hooks)?.get::<_, Function>("state")?.call::<_, String>(()));
    *trail = Trail::parse(&state.unwrap_or_default());
    result
}

/// Gives the SDK's `sandbox.ts` what it needs to run CommonJS modules.
fn offer_commonjs<'js>(ctx: &Ctx<'js>, graph: &Rc<ModuleGraph>) -> rquickjs::Result<()> {
    let (for_body, for_resolve) = (graph.clone(), graph.clone());
    let body = move |ctx: Ctx<'js>, index: usize| {
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some(format!("{MODULE_PREFIX}{index}")));
        let code = for_body.modules.get(index).map(|module| module.transpiled.code.clone());
        ctx.eval_with_options::<Function<'js>, _>(code.unwrap_or_default(), options)
    };
    let resolve = move |ctx: Ctx<'js>, importer: usize, specifier: String| {
        let Target::Module(index) = target_of(&ctx, &for_resolve, importer, &specifier)? else { return Ok(None) };
        let Some(error) = for_resolve.errors_under(index).into_iter().next() else { return Ok(Some(index)) };
        let message = format!("cannot load {specifier}: in {}, {}", error.primary.span.file, error.message);
        Err(Exception::throw_message(&ctx, &message))
    };
    ctx.globals().set("__npcc_body", Function::new(ctx.clone(), body)?)?;
    ctx.globals().set("__npcc_resolve", Function::new(ctx.clone(), resolve)?)?;
    import(ctx, &format!("{SDK_PREFIX}sandbox")).map(drop)
}

/// Throws as node does if `specifier` names nothing, since packages catch that to find what is installed.
fn target_of(ctx: &Ctx<'_>, graph: &ModuleGraph, importer: usize, specifier: &str) -> rquickjs::Result<Target> {
    let message = match graph.modules.get(importer).and_then(|module| module.resolved.get(specifier)) {
        Some(Ok(target)) => return Ok(*target),
        Some(Err(message)) => message.clone(),
        None => format!("cannot find module {specifier}: import() and require() need the literal path of a file"),
    };
    let error = Exception::from_message(ctx.clone(), &message)?;
    error.set("code", "MODULE_NOT_FOUND")?;
    Err(error.throw())
}

fn import<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Object<'js>> {
    Module::import(ctx, name)?.finish()
}

fn default_export(ctx: &Ctx<'_>, hooks: &str, entry: &str) -> rquickjs::Result<DefaultExport> {
    let export: Value = import(ctx, entry)?.get("default")?;
    if export.is_function() {
        return Ok(DefaultExport::Function);
    }
    let result: Option<Vec<String>> = import(ctx, hooks)?.get::<_, Function>("result")?.call((export.clone(),))?;
    Ok(match result.and_then(|pair| <[String; 2]>::try_from(pair).ok()) {
        Some([ir, places]) => DefaultExport::Type { ir, places },
        None if export.is_array() => DefaultExport::Other("a list"),
        None if export.is_object() => DefaultExport::Other("a plain object"),
        None if export.is_undefined() || export.is_null() => DefaultExport::Other("empty"),
        None => DefaultExport::Other("a plain value"),
    })
}

struct Modules(Rc<ModuleGraph>);

impl Resolver for Modules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        importer: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        let Some(importer) = index_in(importer, MODULE_PREFIX) else {
            let sibling = specifier.strip_prefix("./").and_then(|name| name.strip_suffix(".js"));
            return Ok(sibling.map_or(specifier.into(), |name| format!("{SDK_PREFIX}{name}")));
        };
        Ok(match target_of(ctx, &self.0, importer, specifier)? {
            Target::Sdk => SDK_FACADE.to_owned(),
            Target::Module(index) if self.0.modules[index].transpiled.linkage.is_commonjs => {
                format!("{FACADE_PREFIX}{index}")
            }
            Target::Module(index) => format!("{MODULE_PREFIX}{index}"),
        })
    }
}

impl Loader for Modules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js>> {
        let index = index_in(name, MODULE_PREFIX).or(index_in(name, FACADE_PREFIX));
        match index.filter(|&index| index < self.0.modules.len()) {
            Some(index) => Module::declare(ctx.clone(), name, self.0.code(Target::Module(index))),
            None if name == SDK_FACADE => Module::declare(ctx.clone(), name, self.0.code(Target::Sdk)),
            None => load_sdk_module(ctx, name),
        }
    }
}

fn index_in(name: &str, prefix: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

/// Compiles each module of the SDK once in a process, since that takes longer than running a typical behaviour.
fn load_sdk_module<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Module<'js>> {
    static BYTECODE: [OnceLock<Vec<u8>>; npcc_sdk::BUILDER.len()] = [const { OnceLock::new() }; _];

    let index = npcc_sdk::BUILDER.iter().position(|file| Some(file.name) == name.strip_prefix(SDK_PREFIX));
    let index = index.ok_or_else(|| Error::new_loading(name))?;
    if let Some(bytecode) = BYTECODE[index].get() {
        // SAFETY: this process's QuickJS wrote these bytes, below, and they live as long as the process.
        return unsafe { Module::load(ctx.clone(), bytecode) };
    }
    let transpiled =
        transpile(&Arc::from(name), npcc_sdk::BUILDER[index].text, Language::TypeScript, Treatment::default());
    let module = Module::declare(ctx.clone(), name, transpiled.map_err(|_| Error::new_loading(name))?.code)?;
    let _ = BYTECODE[index].set(module.write(WriteOptions {
        strip_source: true,
        strip_debug: true,
        ..WriteOptions::default()
    })?);
    Ok(module)
}
