//! `npcc init`: writes a new project from a template that is built in.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use npcc_sdk::{TEMPLATE, TEMPLATE_TYPES_FOLDER, TYPES, WEB_TEMPLATE};

use crate::exit::Outcome;
use crate::files;

/// A build from source may be of a version that npm does not have, and there is no asking without a network.
const WEB_HINT: &str = concat!(
    "In that folder, install the packages in one of two ways:
  npm install                if npcc ",
    env!("CARGO_PKG_VERSION"),
    " is on the npm registry
  npm install PACKED/*.tgz   if not, after `cli/npm/pack PACKED` in a clone of npcc
Then start the game:
  npm run dev"
);

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder. Files of yours that are there are kept, and the editor types are brought up to date
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// What to start from
    #[arg(long, value_enum, default_value = "plain")]
    template: Template,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// A guard and a scene that tests it, for any engine
    Plain,
    /// A three.js game, built with Vite
    Web,
}

pub fn run(Args { folder, template }: Args) -> Outcome {
    match template {
        Template::Plain => plain(&folder),
        Template::Web => {
            write_files(&folder, WEB_TEMPLATE, [])?;
            Ok(writeln!(io::stderr(), "\n{WEB_HINT}")?)
        }
    }
}

/// Writes the files of a template that the folder lacks, and `others` in any case.
fn write_files(
    folder: &Path,
    template: &[(&str, &'static str)],
    others: impl IntoIterator<Item = (PathBuf, &'static str)>,
) -> Outcome {
    let (kept, missing): (Vec<_>, Vec<_>) =
        template.iter().partition(|(path, _)| folder.join(path).symlink_metadata().is_ok());
    files::write_all(missing.iter().map(|&&(path, text)| (folder.join(path), text)).chain(others))?;

    let mut out = io::stderr().lock();
    for (verb, list) in [("wrote", missing), ("kept ", kept)] {
        for (path, _) in list {
            writeln!(out, "{verb} {}", files::display_name(&folder.join(path)))?;
        }
    }
    Ok(())
}

fn plain(folder: &Path) -> Outcome {
    let types_folder = folder.join(TEMPLATE_TYPES_FOLDER);
    let types = TYPES.iter().map(|file| (types_folder.join(format!("{}.d.ts", file.name)), file.text));
    write_files(folder, TEMPLATE, types)?;
    let mut out = io::stderr().lock();
    writeln!(out, "wrote {}/", files::display_name(&types_folder))?;
    if !files::read_text(&folder.join("tsconfig.json")).is_ok_and(|config| config.contains("@npcc/sdk")) {
        writeln!(out, "\nFor editor types, add this to the compilerOptions of your tsconfig.json:")?;
        writeln!(out, r#"  "paths": {{ "@npcc/sdk": ["./{TEMPLATE_TYPES_FOLDER}/index.d.ts"] }}"#)?;
    }
    writeln!(out, "\nIn that folder, try:\n  npcc check behaviors\n  npcc test scenes\n  npcc debug scenes/gate.json")?;
    Ok(())
}
