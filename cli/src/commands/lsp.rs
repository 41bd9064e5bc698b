//! `npcc lsp`: a language server on the standard streams.

mod checking;
mod findings;
mod fixes;
mod workspace;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ls_types::*;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::exit::{Failure, Outcome};
use checking::{Checker, Progress};
pub use findings::Round;
use workspace::{Workspace, path_of};

/// A check starts once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(40);

#[derive(clap::Args)]
pub struct Args {
    /// The folders that hold behaviours [default: the editor's workspace]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Talk on the standard streams, which it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

enum Event {
    Client(Message),
    Checker(Progress),
    Closed,
}

struct Server {
    send: Box<dyn Fn(Message)>,
    workspace: Workspace,
    checker: Checker,
    /// Something has changed since the last check began.
    is_due: bool,
}

pub fn run(args: Args) -> Outcome {
    let (connection, threads) = Connection::stdio();
    let broken = |error: &dyn std::fmt::Display| Failure::Unable(format!("the editor broke the protocol: {error}"));
    let (id, params) = connection.initialize_start().map_err(|error| broken(&error))?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::FULL, "save": true },
        "hoverProvider": true,
        "codeActionProvider": { "codeActionKinds": [CodeActionKind::QUICKFIX] },
    });
    let about = json!({ "name": "npcc", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))
        .map_err(|error| broken(&error))?;

    let Connection { sender, receiver } = connection;
    let (events, inbox) = mpsc::channel();
    let from_client = events.clone();
    thread::spawn(move || {
        receiver.iter().map(Event::Client).chain([Event::Closed]).for_each(|it| _ = from_client.send(it))
    });
    let mut server = Server {
        send: Box::new(move |message| _ = sender.send(message)),
        workspace: Workspace::new(&args.paths, &roots(&params)),
        checker: Checker::new(move |progress| _ = events.send(Event::Checker(progress))),
        is_due: true,
    };
    if params.pointer("/capabilities/workspace/didChangeWatchedFiles/dynamicRegistration") == Some(&json!(true)) {
        server.watch_files();
    }
    server.serve(&inbox);
    drop(server);
    threads.join().map_err(|error| broken(&error))
}

fn roots(params: &Value) -> Vec<PathBuf> {
    let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    folders.chain([&params["rootUri"]]).filter_map(|uri| path_of(&uri.as_str()?.parse().ok()?)).collect()
}

impl Server {
    fn serve(&mut self, inbox: &Receiver<Event>) {
        loop {
            match inbox.recv_timeout(if self.is_due { PAUSE } else { Duration::MAX }) {
                Ok(Event::Client(Message::Request(request))) => (self.send)(self.answer(request).into()),
                Ok(Event::Client(Message::Notification(notice))) if notice.method == "exit" => return,
                Ok(Event::Client(Message::Notification(notice))) => self.take_in(notice),
                Ok(Event::Client(Message::Response(_))) => {}
                Ok(Event::Checker(progress)) => self.hear(progress),
                Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => self.check(),
            }
        }
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let result = match &*method {
            "shutdown" => Ok(Value::Null),
            "textDocument/hover" => serde_json::from_value(params).map(|at| json!(self.workspace.hover(&at))),
            "textDocument/codeAction" => serde_json::from_value(params).map(|at| json!(self.workspace.fixes(&at))),
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("npcc has no {method}")),
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn take_in(&mut self, Notification { method, params }: Notification) {
        fn parsed<T: DeserializeOwned>(params: Value) -> Option<T> {
            serde_json::from_value(params).ok()
        }
        let workspace = &mut self.workspace;
        let has_changed = match &*method {
            "textDocument/didOpen" => parsed(params).map(|DidOpenTextDocumentParams { text_document: opened }| {
                workspace.edit(opened.uri, Some(opened.text))
            }),
            "textDocument/didChange" => parsed(params).and_then(|mut change: DidChangeTextDocumentParams| {
                Some(workspace.edit(change.text_document.uri, Some(change.content_changes.pop()?.text)))
            }),
            "textDocument/didClose" => {
                parsed(params).map(|closed: DidCloseTextDocumentParams| workspace.edit(closed.text_document.uri, None))
            }
            "textDocument/didSave" => {
                parsed(params).map(|saved: DidSaveTextDocumentParams| workspace.touch(&saved.text_document.uri))
            }
            "workspace/didChangeWatchedFiles" => parsed(params).map(|DidChangeWatchedFilesParams { changes }| {
                changes.iter().filter(|change| workspace.touch(&change.uri)).count() > 0
            }),
            _ => None,
        };
        if has_changed == Some(true) {
            self.checker.stop();
            self.is_due = true;
        }
        self.publish();
    }

    fn check(&mut self) {
        self.is_due = false;
        if let Some(Err(error)) = self.workspace.round().map(|round| self.checker.start(round)) {
            self.complain(format!("npcc cannot start a check: {error}"));
        }
        self.publish();
    }

    fn hear(&mut self, progress: Progress) {
        match progress {
            Progress::Found(round, findings) if self.checker.is_current(round) => self.workspace.record(findings),
            Progress::Ended(round) if self.checker.is_current(round) => {
                self.checker.stop();
                if let Some(path) = self.workspace.give_up() {
                    self.complain(format!("npcc stopped before it had checked {}", path.display()));
                }
            }
            _ => {}
        }
        self.publish();
    }

    fn publish(&mut self) {
        for params in self.workspace.news() {
            (self.send)(Notification::new("textDocument/publishDiagnostics".into(), params).into());
        }
    }

    fn complain(&self, message: String) {
        let params = ShowMessageParams { typ: MessageType::ERROR, message };
        (self.send)(Notification::new("window/showMessage".into(), params).into());
    }

    fn watch_files(&self) {
        let options = json!({ "watchers": [{ "globPattern": "**/*.{ts,mts,js,mjs,cjs,json,esbt,esfsm}" }] });
        let watching =
            json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        (self.send)(
            Request::new(0.into(), "client/registerCapability".into(), json!({ "registrations": [watching] })).into(),
        );
    }
}
