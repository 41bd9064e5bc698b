//! The debugger's HTTP server, for this machine's own browser and no one else.
//!
//! It opens no file on a request's say-so, and writes over none but the graphs that the scene's behaviours load. A page
//! on another site could still make the browser call it, directly or by pointing its own name at 127.0.0.1, which the
//! Origin and Host checks refuse.

use std::io::{self, BufReader, Cursor, Read, Write};
use std::net::Ipv4Addr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use serde::de::DeserializeOwned;
use tiny_http::{Header, Method, Request, Response};

use crate::page::page;
use crate::project::Draft;
use crate::request::Session;

const MAX_BODY_BYTES: u64 = 8 << 20;
/// As much as a main thread has, since a reload lowers behaviours.
const STACK_BYTES: usize = 8 << 20;

type Reply = Response<Cursor<Vec<u8>>>;

pub struct Server {
    http: tiny_http::Server,
    port: u16,
    page: String,
    /// Held while a graph is written, so that two tabs cannot both replace one version.
    writing: Mutex<()>,
}

impl Server {
    pub fn bind(port: u16) -> io::Result<Self> {
        let http = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port)).map_err(io::Error::other)?;
        let port = http.server_addr().to_ip().map_or(port, |address| address.port());
        Ok(Self { http, port, page: page(&[]), writing: Mutex::default() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers requests until the process ends. Each has a thread, so that one that stalls holds up no other.
    pub fn serve(&self, session: Box<dyn Session>) {
        let session = &Mutex::new(session);
        thread::scope(|scope| {
            for mut request in self.http.incoming_requests() {
                // A tab that has been closed is no fault, and a request that gets no thread is answered with an error.
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let reply = self.answer(&mut request, session);
                    send(request, reply)
                });
            }
        });
    }

    fn answer(&self, request: &mut Request, session: &Mutex<Box<dyn Session>>) -> Reply {
        let header = |name: &'static str| {
            let mut values = request.headers().iter().filter(|header| header.field.equiv(name));
            values.next().map(|header| if values.next().is_none() { header.value.as_str() } else { "" })
        };
        // A port of the user's own may stand in front, as with `ssh -L`, so only the name is checked.
        let host = header("Host").unwrap_or_default();
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        if !["127.0.0.1", "localhost"].contains(&name) {
            return text(403, "the debugger answers only to 127.0.0.1 and localhost");
        }
        if header("Origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return text(403, "the debugger answers only to its own page");
        }
        // No form can send this type, and a script of another origin must first ask leave, which is never given.
        let is_json = header("Content-Type").is_some_and(|kind| kind.starts_with("application/json"));
        let has_origin = header("Origin").is_some();
        match (request.method(), request.url()) {
            (Method::Get, "/") => reply(200, "text/html; charset=utf-8", self.page.clone().into()),
            (Method::Post, "/news" | "/view" | "/graphs" | "/draft") if !is_json => {
                text(415, "the request must be application/json")
            }
            (Method::Post, "/news") => json(&lock(session).news()),
            (Method::Post, "/view") => {
                with_body(request, |asked| reply(200, "application/octet-stream", lock(session).view(asked)))
            }
            (Method::Post, "/graphs") => {
                let (project, behaviors) = lock(session).behaviors();
                json(&project.graphs(&behaviors))
            }
            (Method::Post, "/draft") if !has_origin => text(403, "the debugger edits graphs only for its own page"),
            (Method::Post, "/draft") => with_body(request, |draft: Draft| {
                let _writing = draft.replacing.is_some().then(|| lock(&self.writing));
                let (project, behaviors) = lock(session).behaviors();
                project
                    .edit_graph(&behaviors, &draft)
                    .map_or_else(|refusal| text(409, &refusal), |verdict| json(&verdict))
            }),
            _ => text(404, "there is nothing here"),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads the whole body first, so that nothing is locked while it comes.
fn with_body<Body: DeserializeOwned>(request: &mut Request, answer: impl FnOnce(Body) -> Reply) -> Reply {
    match serde_json::from_reader(BufReader::new(request.as_reader().take(MAX_BODY_BYTES))) {
        Ok(body) => answer(body),
        Err(error) => text(400, &format!("the request is malformed, or over {} MB: {error}", MAX_BODY_BYTES >> 20)),
    }
}

fn json(value: &serde_json::Value) -> Reply {
    reply(200, "application/json", value.to_string().into())
}

/// Sends the head and the body in one write. Apart, the body would wait 40 ms for the head to be acknowledged,
/// which would hold playing to 25 frames a second.
fn send(request: Request, reply: Reply) -> io::Result<()> {
    let mut bytes = Vec::new();
    reply.raw_print(&mut bytes, request.http_version().clone(), &[], *request.method() == Method::Head, None)?;
    let mut connection = request.into_writer();
    connection.write_all(&bytes)?;
    connection.flush()
}

fn text(status: u16, message: &str) -> Reply {
    reply(status, "text/plain; charset=utf-8", message.into())
}

fn reply(status: u16, content_type: &str, body: Vec<u8>) -> Reply {
    let headers = [
        ("Content-Type", content_type),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("X-Frame-Options", "DENY"),
    ];
    let response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(response, Response::with_header)
}
