//! What a behaviour was made from, which is all that a replay needs of it.

use std::sync::Arc;

use npcc_core::check::{self, Options};
use npcc_core::model;
use npcc_nav::FloatMode;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::values::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Source {
    pub ir: Arc<str>,
    /// The name and text of each file that the IR's `source` points into.
    pub files: Vec<(String, String)>,
}

/// The `.npc.map` that `npcc build --sources` leaves beside a type's IR.
#[derive(Serialize, Deserialize)]
struct SourceMap {
    /// The hash of that IR, so that a map left over from another build is passed over.
    built: u64,
    source: Source,
}

impl Source {
    pub fn of(model: &model::Behavior) -> Self {
        let files = model.files.iter().map(|name| Some((name.clone(), model.sources.get(name)?.to_owned())));
        Self { ir: model.ir.clone(), files: files.collect::<Option<_>>().unwrap_or_default() }
    }

    pub fn from_map(bytes: &[u8], built_ir: &str) -> Option<Self> {
        let map: SourceMap = cbor4ii::serde::from_slice(bytes).ok()?;
        (map.built == xxh3_64(built_ir.as_bytes())).then_some(map.source)
    }

    pub fn id(&self) -> u64 {
        let mut hash = Xxh3::new();
        let files = self.files.iter().flat_map(|(name, text)| [&**name, text]);
        files.chain([&*self.ir]).for_each(|text| hash.update(&xxh3_64(text.as_bytes()).to_le_bytes()));
        hash.digest()
    }

    pub fn check(&self) -> Result<model::Behavior> {
        let names: Vec<String> = self.files.iter().map(|(name, _)| name.clone()).collect();
        let mut model = checked("IR", &self.ir, &names)?;
        self.files.iter().for_each(|(name, text)| model.sources.insert(&**name, &**text));
        Ok(model)
    }
}

pub(super) fn checked(file: &str, ir: &str, source_files: &[String]) -> Result<model::Behavior> {
    let _mode = FloatMode::set();
    let checked = check::check_with(file, ir, &Options { warnings: false, source_files });
    checked.behavior.ok_or_else(|| {
        let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        Error::Ir(format!("{file}: {}", errors.map(|error| error.sentence()).collect::<Vec<_>>().join("; ")))
    })
}

/// The bytes of the `.npc.map` for a behaviour whose `.npc.json` holds `built_ir`, for the npcc tools.
#[doc(hidden)]
pub fn source_map(model: &model::Behavior, built_ir: &str) -> Vec<u8> {
    let map = SourceMap { built: xxh3_64(built_ir.as_bytes()), source: Source::of(model) };
    cbor4ii::serde::to_vec(Vec::new(), &map).expect("plain data is written to memory")
}
