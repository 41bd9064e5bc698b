//! A compiled NPC type, which any number of worlds can share.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use npcc_core::model::Slot;
use npcc_core::program::{Cadence, Program, decision};
use npcc_core::{lower, model, text};
use npcc_nav::FloatMode;

use super::source::{self, Source};
use super::{Code, CodeOrigin, Loader};
use crate::values::{Error, Result};

/// An NPC type's rules and settings, with its native code. Clones share both.
#[derive(Clone)]
pub struct Behavior(Arc<Inner>);

struct Inner {
    model: model::Behavior,
    loader: Loader,
    /// For recordings, with the id that they know it by.
    source: OnceLock<(u64, Source)>,
    /// By cadence, each made when first needed.
    compiled: [OnceLock<Arc<Compiled>>; 2],
}

/// A program, ready to run.
pub(crate) struct Compiled {
    pub program: Program,
    pub code: Code,
    pub group_code: Option<Code>,
    pub senses_code: Option<Code>,
    /// By query, for each of the program's finds.
    pub find_codes: Vec<Option<Code>>,
}

impl Behavior {
    /// Loads `module` (such as `"guard"` or `"town/baker"`) from the output folder of `npcc build`,
    /// taking its native code from the cache there.
    pub fn load(build: impl AsRef<Path>, module: &str) -> Result<Self> {
        let build = build.as_ref();
        Self::load_with(build, module, &Loader::default().cache(build.join("native")))
    }

    /// As [`Behavior::load`], with native code from wherever `loader` says.
    pub fn load_with(build: impl AsRef<Path>, module: &str, loader: &Loader) -> Result<Self> {
        let path = build.as_ref().join(format!("{}.npc.json", module.replace('\\', "/")));
        let bytes = std::fs::read(&path).map_err(Error::io(&path))?;
        let file = path.display().to_string();
        let ir = text::decode(&bytes)
            .map_err(|error| Error::Ir(format!("{file}: {}", error.diagnostic(&file).sentence())))?;
        let behavior = Self::from_model(source::checked(&file, &ir, &[])?, loader);
        // Most builds have no map, and a game runs the same without one.
        let map = std::fs::read(path.with_extension("map")).ok();
        if let Some(source) = map.and_then(|map| Source::from_map(&map, &ir)) {
            behavior.0.source.get_or_init(|| (source.id(), source));
        }
        Ok(behavior)
    }

    /// Loads the text of a `.npc.json` file, for hosts that keep assets in archives of their own.
    pub fn from_ir(ir: &str, loader: &Loader) -> Result<Self> {
        Ok(Self::from_model(source::checked("IR", ir, &[])?, loader))
    }

    /// For the npcc tools: IR that has places, with the name and text of each file that they point into.
    #[doc(hidden)]
    pub fn from_sources(ir: &str, files: Vec<(String, String)>, loader: &Loader) -> Result<Self> {
        Ok(Self::from_model(Source { ir: ir.into(), files }.check()?, loader))
    }

    /// For the npcc tools, which have checked the IR already.
    #[doc(hidden)]
    pub fn from_model(model: model::Behavior, loader: &Loader) -> Self {
        let behavior = Self(Arc::new(Inner {
            model,
            loader: loader.clone(),
            source: OnceLock::new(),
            compiled: Default::default(),
        }));
        // Compile now, so that a host pays while loading rather than on a spawn.
        behavior.compiled(Cadence::EveryTick);
        behavior
    }

    /// The checked type, for the npcc tools.
    #[doc(hidden)]
    pub fn model(&self) -> &model::Behavior {
        &self.0.model
    }

    /// The type's `name`.
    pub fn name(&self) -> &str {
        &self.0.model.name
    }

    /// Whether it was made with `thing`, and so has no senses, rules or body.
    pub fn is_thing(&self) -> bool {
        self.0.model.is_thing
    }

    /// The names of the traits that it has.
    pub fn traits(&self) -> impl Iterator<Item = &str> {
        self.0.model.own_traits.iter().map(|&id| &*self.0.model.traits[id].name)
    }

    /// Where its code came from: a cache, a linked object or the JIT, or else why it is interpreted.
    pub fn code_origin(&self) -> &CodeOrigin {
        self.compiled(Cadence::EveryTick).origin()
    }

    pub(crate) fn source(&self) -> &(u64, Source) {
        self.0.source.get_or_init(|| {
            let source = Source::of(&self.0.model);
            (source.id(), source)
        })
    }

    /// The name of the rule that a decision column holds.
    pub(crate) fn rule_name(&self, slot: Slot, decided: u32) -> Option<&str> {
        match decided {
            decision::NONE => None,
            decision::FALLBACK => (slot == Slot::Move).then_some("otherwise"),
            rule => self.model().rules.get((rule - decision::FIRST_RULE) as usize).map(|rule| &*rule.name),
        }
    }

    pub(crate) fn compiled(&self, cadence: Cadence) -> &Arc<Compiled> {
        self.0.compiled[cadence as usize].get_or_init(|| {
            let _mode = FloatMode::set();
            let program = lower::lower(&self.0.model, cadence);
            let code = self.0.loader.code(&program.kernel);
            let group_code = program.group.as_ref().map(|group| self.0.loader.code(&group.kernel));
            let find_codes =
                program.finds.iter().map(|find| Some(self.0.loader.code(&find.as_ref()?.kernel))).collect();
            let senses_code = program.senses.as_ref().map(|senses| self.0.loader.code(&senses.kernel));
            Arc::new(Compiled { program, code, group_code, senses_code, find_codes })
        })
    }
}

impl Compiled {
    /// The labels of the task path that a path column holds.
    pub fn labels(&self, path: u32) -> &[String] {
        self.program.paths.get(path as usize).map_or(&[], |labels| labels)
    }

    /// An interpreted kernel of a group, a find or the senses counts too, so that no fall back goes unseen.
    pub fn origin(&self) -> &CodeOrigin {
        let mut others = self.find_codes.iter().flatten().chain(&self.group_code).chain(&self.senses_code);
        others.find(|code| !code.origin().is_native()).unwrap_or(&self.code).origin()
    }
}

impl std::fmt::Debug for Behavior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Behavior").field(&self.name()).finish()
    }
}
