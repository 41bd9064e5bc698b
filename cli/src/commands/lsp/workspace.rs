//! The editor's buffers, what each behaviour was last found to have, and which need checking again.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ls_types::*;
use npcc_core::diagnostic::Code;

use super::super::explain::explain;
use super::findings::{Finding, Findings, Round};
use crate::project;

#[derive(Default)]
pub struct Workspace {
    /// The folders named on the command line. With none, any file that is opened may be a behaviour.
    only_under: Vec<PathBuf>,
    /// Each open file's address as the editor spells it, and its text.
    buffers: BTreeMap<PathBuf, (Uri, String)>,
    findings: BTreeMap<PathBuf, Findings>,
    /// The files to check, the most urgent last.
    pending: Vec<PathBuf>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// The files whose diagnostics may differ from those published.
    changed: BTreeSet<PathBuf>,
}

impl Workspace {
    pub fn new(named: &[PathBuf], roots: &[PathBuf]) -> Self {
        let only_under: Vec<PathBuf> = named.iter().map(|path| real(path)).collect();
        let searched = if named.is_empty() { roots } else { &only_under };
        let found = searched.chunks(1).flat_map(|root| project::find(root, None).unwrap_or_default());
        let pending: BTreeSet<PathBuf> =
            found.map(|found| real(&found.path)).filter(|path| path.to_str().is_some()).collect();
        Self { pending: pending.into_iter().collect(), only_under, ..Self::default() }
    }

    /// Takes in a buffer's text, or with none its closing. Says whether anything needs checking for it.
    pub fn edit(&mut self, uri: Uri, text: Option<String>) -> bool {
        let Some(path) = path_of(&uri) else { return false };
        match text {
            // An editor may have dropped what was published before the file was open.
            Some(text) if self.buffers.insert(path.clone(), (uri.clone(), text.clone())).is_none() => {
                self.published.entry(path.clone()).and_modify(Vec::clear);
                self.changed.insert(path);
            }
            Some(_) => {}
            None => _ = self.buffers.remove(&path),
        }
        // A behaviour that is still being checked may turn out to import this file.
        self.touch(&uri) || !self.pending.is_empty()
    }

    /// Notes that a file has changed, and says whether anything needs checking for it.
    pub fn touch(&mut self, uri: &Uri) -> bool {
        let Some(path) = path_of(uri) else { return false };
        let users =
            self.findings.values().filter(|findings| findings.consulted.contains(&path) && findings.path != path);
        let mut affected: Vec<PathBuf> = users.map(|findings| findings.path.clone()).collect();
        let is_ours = self.only_under.is_empty() || self.only_under.iter().any(|root| path.starts_with(root));
        if is_ours && project::may_be_behavior(&path) {
            affected.push(path);
        }
        self.pending.retain(|path| !affected.contains(path));
        self.pending.extend(affected.iter().cloned());
        !affected.is_empty()
    }

    /// What to check now, if anything.
    pub fn round(&mut self) -> Option<Round> {
        let is_gone = |path: &mut PathBuf| !self.buffers.contains_key(path) && !path.is_file();
        let gone: Vec<PathBuf> = self.pending.extract_if(.., is_gone).collect();
        gone.iter().for_each(|path| _ = self.forget(path));
        let unsaved = self.buffers.iter().map(|(path, (_, text))| (path.clone(), text.clone())).collect();
        (!self.pending.is_empty()).then(|| Round { paths: self.pending.iter().rev().cloned().collect(), unsaved })
    }

    pub fn record(&mut self, mut findings: Findings) {
        self.pending.retain(|path| *path != findings.path);
        // A syntax error hides the import that led to the SDK.
        findings.uses_sdk |= self.forget(&findings.path).is_some_and(|old| old.uses_sdk);
        self.note_change(&findings);
        self.findings.insert(findings.path.clone(), findings);
    }

    /// Drops what a worker left undone when it ended, and gives the first of it.
    pub fn give_up(&mut self) -> Option<PathBuf> {
        std::mem::take(&mut self.pending).pop()
    }

    fn forget(&mut self, path: &Path) -> Option<Findings> {
        self.findings.remove(path).inspect(|old| self.note_change(old))
    }

    fn note_change(&mut self, findings: &Findings) {
        let imported = findings.imports.iter().filter(|import| self.published.contains_key(*import));
        self.changed.extend(findings.found.iter().map(|finding| &finding.file).chain(imported).cloned());
    }

    /// The diagnostics of each file that has different ones from before.
    pub fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        let news = changed.filter_map(|file| {
            let now: Vec<Diagnostic> = self.found_in(&file).map(|(_, finding)| finding.diagnostic.clone()).collect();
            let uri = self.buffers.get(&file).map(|(uri, _)| uri.clone()).or_else(|| Uri::from_file_path(&file))?;
            let before = self.published.insert(file, now.clone());
            (before.unwrap_or_default() != now).then(|| PublishDiagnosticsParams::new(uri, now, None))
        });
        news.collect()
    }

    /// `npcc explain` for the diagnostics under the cursor.
    pub fn hover(&self, at: &TextDocumentPositionParams) -> Option<Hover> {
        let file = path_of(&at.text_document.uri)?;
        let under = self.found_in(&file).map(|(_, finding)| &finding.diagnostic);
        let under = under.filter(|diagnostic| overlap(diagnostic.range, Range::new(at.position, at.position)));
        let codes: BTreeSet<&str> = under.filter_map(code_of).collect();
        let value =
            codes.into_iter().filter_map(|code| explain(code).ok()).reduce(|all, next| all + "\n---\n\n" + &next)?;
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
            range: None,
        })
    }

    pub fn fixes(&self, asked: &CodeActionParams) -> Vec<CodeAction> {
        let Some(file) = path_of(&asked.text_document.uri) else { return Vec::new() };
        // The places in a behaviour that awaits its check may have moved.
        let current = self.found_in(&file).filter(|(findings, _)| !self.pending.contains(&findings.path));
        let near = current.map(|(_, finding)| finding).filter(|finding| overlap(finding.diagnostic.range, asked.range));
        let actions = near.filter_map(|Finding { diagnostic, fix, .. }| {
            let edit = fix.clone()?;
            Some(CodeAction {
                title: format!("Change to `{}`", edit.new_text),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(WorkspaceEdit::new([(asked.text_document.uri.clone(), vec![edit])].into())),
                is_preferred: Some(true),
                ..CodeAction::default()
            })
        });
        actions.collect()
    }

    /// A broken helper's mistakes are given once, however many behaviours import it.
    fn found_in<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = (&'a Findings, &'a Finding)> {
        let ours = || self.findings.values().filter(|findings| findings.uses_sdk);
        let is_helper = ours().any(|findings| findings.imports.contains(file));
        let all = ours().flat_map(|findings| findings.found.iter().map(move |finding| (findings, finding)));
        let mut seen = HashSet::new();
        all.filter(move |(_, Finding { file: own, diagnostic, .. })| {
            own == file
                && !(is_helper && code_of(diagnostic) == Some(Code::NoNpcType.name()))
                && seen.insert((diagnostic.range, &diagnostic.message))
        })
    }
}

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file")?;
    Some(real(&path)).filter(|path| path.to_str().is_some())
}

/// The one name of a file, which need not have been saved yet.
pub fn real(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

fn overlap(a: Range, b: Range) -> bool {
    a.start <= b.end && b.start <= a.end
}

fn code_of(diagnostic: &Diagnostic) -> Option<&str> {
    let Some(NumberOrString::String(code)) = &diagnostic.code else { return None };
    Some(code)
}
