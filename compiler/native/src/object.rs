//! Object files, for platforms that may not make code at run time.

use std::collections::HashSet;
use std::fmt;
use std::mem::offset_of;
use std::str::FromStr;

use cranelift_module::{DataDescription, Linkage, Module, default_libcall_names};
use cranelift_object::{ObjectBuilder, ObjectModule};
use npcc_core::lane::abi::{self, Image, Isa, ObjectHead};
use target_lexicon::{
    Aarch64Architecture, Architecture, BinaryFormat, Environment, OperatingSystem, PointerWidth, Triple,
};

use crate::Error;

const CONSOLE_MAKERS: [&str; 4] = ["nintendo-", "scei-", "sie-", "sony-"];

/// A platform that objects can be written for.
#[derive(Clone, Debug)]
pub struct Target {
    name: String,
    triple: Triple,
}

impl Target {
    pub fn host() -> Self {
        Self { name: Triple::host().to_string(), triple: Triple::host() }
    }

    /// An object holds each kernel once for each of these, and the runtime takes the best that it can run.
    pub fn isas(&self) -> &'static [Isa] {
        match self.triple.architecture {
            Architecture::Aarch64(_) => &[Isa::Aarch64],
            _ => &[Isa::X86Avx, Isa::X86Sse41],
        }
    }

    pub fn object_extension(&self) -> &'static str {
        if self.triple.binary_format == BinaryFormat::Coff { "obj" } else { "o" }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let refuse = |problem: &str| {
            let examples = "x86_64-unknown-linux-gnu, x86_64-pc-windows-msvc, aarch64-apple-ios, aarch64-linux-android";
            Error::new(format_args!("{problem}; expected a triple such as {examples}"))
        };
        // The name becomes a folder, and clang and Apple spell the architecture their own way.
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        let spelt = name.replacen("arm64-", "aarch64-", 1);
        // A console's own names are often unknown to the parser, and only the architecture matters to an ELF object.
        let console =
            spelt.split_once('-').filter(|(_, rest)| CONSOLE_MAKERS.iter().any(|maker| rest.starts_with(maker)));
        let spelt = console.map_or(spelt.clone(), |(architecture, _)| format!("{architecture}-unknown-none"));
        let triple = Triple::from_str(&spelt).ok().filter(|_| plain);
        let mut triple = triple.ok_or_else(|| refuse("not a known target"))?;
        let known =
            matches!(triple.architecture, Architecture::X86_64 | Architecture::Aarch64(Aarch64Architecture::Aarch64));
        if !known || triple.pointer_width() != Ok(PointerWidth::U64) {
            return Err(refuse("only 64-bit x86_64 and aarch64 are supported"));
        }
        match triple.binary_format {
            BinaryFormat::Elf | BinaryFormat::Macho | BinaryFormat::Coff => {}
            // Consoles go by triples with no operating system, and link ELF.
            BinaryFormat::Unknown => triple.binary_format = BinaryFormat::Elf,
            _ => return Err(refuse("only ELF, Mach-O and COFF objects are supported")),
        }
        // Apple's linker refuses an object that is marked for a device, and no device has this architecture.
        let is_mobile = matches!(
            triple.operating_system,
            OperatingSystem::IOS(_)
                | OperatingSystem::TvOS(_)
                | OperatingSystem::WatchOS(_)
                | OperatingSystem::VisionOS(_)
                | OperatingSystem::XROS(_)
        );
        if is_mobile && triple.architecture == Architecture::X86_64 && triple.environment == Environment::Unknown {
            triple.environment = Environment::Sim;
        }
        Ok(Self { name: name.into(), triple })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// An object whose one symbol is an [`ObjectHead`]. Manifests are kept out of the text section, which
/// some consoles do not let a program read.
pub fn write_object(target: &Target, images: Vec<Image>) -> Result<Vec<u8>, Error> {
    let (mut code, mut manifests, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for Image { mut manifest, code: more } in images {
        if seen.insert((manifest.hash, manifest.isa)) {
            let start = crate::append_code(&mut code, &more)?;
            manifest.pieces.iter_mut().for_each(|piece| *piece += start);
            manifest.write(&mut manifests);
        }
    }
    let mut data = [ObjectHead::MAGIC, abi::VERSION.to_le_bytes()].concat();
    data.resize(offset_of!(ObjectHead, manifest_bytes), 0);
    data.extend((manifests.len() as u64).to_le_bytes());
    data.extend(manifests);

    let backend = crate::backend(target.isas()[0], target.triple.clone())?;
    let mut module =
        ObjectModule::new(ObjectBuilder::new(backend, "behaviors", default_libcall_names()).map_err(Error::new)?);
    let text = module.declare_function("npcc_kernels", Linkage::Local, &module.make_signature()).map_err(Error::new)?;
    module.define_function_bytes(text, Image::ALIGNMENT as u64, &code, &[]).map_err(Error::new)?;

    let mut head = DataDescription::new();
    head.define(data.into());
    head.set_align(align_of::<u64>() as u64);
    let text = module.declare_func_in_data(text, &mut head);
    head.write_function_addr(offset_of!(ObjectHead, code) as u32, text);
    let symbol = module.declare_data(ObjectHead::SYMBOL, Linkage::Export, false, false).map_err(Error::new)?;
    module.define_data(symbol, &head).map_err(Error::new)?;
    module.finish().emit().map_err(Error::new)
}
