//! The debugger's server, spoken to as its page does.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::visit;
use crate::scenes::{SENTRY, project, trace};
use crate::support::{Project, Running};

struct Debugger {
    _server: Running,
    host: String,
}

impl Debugger {
    fn open(project: &Project) -> Self {
        let (server, address) = Running::server(&mut project.command(&["debug", "scenes/s.json"]));
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        Self { _server: server, host: address["http://".len()..].trim_end_matches('/').into() }
    }

    /// The status and the body of the answer.
    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(
            stream,
            "{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.split_off(answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8(answer).unwrap()[9..12].parse().unwrap(), body)
    }

    fn post(&self, path: &str, body: &Value) -> Vec<u8> {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}\r\nContent-Type: application/json", self.host);
        let (status, body) = self.send(&format!("POST {path}"), &headers, &body.to_string());
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        body
    }

    /// The view of a tick with the first NPC selected, after `orders`.
    fn view(&self, tick: usize, orders: Value) -> Value {
        let packet = self.post("/view", &json!({ "tick": tick, "selected": 0, "orders": orders, "known": [] }));
        let length = u32::from_le_bytes(packet[..4].try_into().unwrap()) as usize;
        let view: Value = serde_json::from_slice(&packet[8..8 + length]).unwrap();
        if view["frame"]["tick"] == tick { view } else { self.view(tick, json!([])) }
    }

    fn rule(&self, tick: usize) -> Value {
        self.view(tick, json!([]))["detail"]["state"]["rules"]["move"].take()
    }

    fn notice_files(&self) {
        self.post("/news", &json!({}));
    }
}

#[test]
fn only_its_own_page_is_answered() {
    let project = project(&visit(json!([])));
    let debugger = Debugger::open(&project);
    let own = format!("Host: {}", debugger.host);
    let status = |request: &str, headers: &str| debugger.send(request, headers, "{}").0;
    assert_eq!(status("GET /", &own), 200);
    assert_eq!(status("GET /", "Host: localhost:1"), 200);
    for host in ["Host: other.example", "Host: localhost.other.example:80", "Accept: */*"] {
        assert_eq!(status("GET /", host), 403, "{host}");
    }
    for origin in ["http://other.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(status("POST /news", &format!("{own}\r\nContent-Type: application/json\r\nOrigin: {origin}")), 403);
    }
    assert_eq!(status("POST /news", &format!("{own}\r\nContent-Type: text/plain")), 415);
    assert_eq!(status("POST /view", &format!("{own}\r\nContent-Type: application/json")), 400);
    for path in ["/scenes/s.json", "/../scenes/s.json", "/behaviors/sentry.ts"] {
        assert_eq!(status(&format!("GET {path}"), &own), 404, "{path}");
    }
}

#[test]
fn a_play_with_edits_rewinds_exactly_and_saves_as_the_same_run() {
    let project = project(&visit(json!([])));
    let scene = format!("// A note.\n{}", project.read("scenes/s.json"));
    project.write("scenes/s.json", &scene);
    let debugger = Debugger::open(&project);
    debugger.view(95, json!([{ "cue": { "set": "gate", "facts": { "hp": 3 } } }]));
    debugger.view(10, json!([{ "cue": { "move": "player", "to": [4, 0, 4] } }]));
    debugger.view(65, json!([{ "cue": { "emit": "npc.stimulus", "data": { "pos": [0, 0, 0], "loudness": 9 } } }]));
    let notices = |order: Value| debugger.view(99, json!([order]))["status"]["notices"].to_string();
    assert!(notices(json!({ "cue": { "set": "gate", "facts": { "hp": "lots" } } })).contains("expected a number"));
    assert!(notices(json!({ "save": "../elsewhere" })).contains("Not saved"));
    assert!(notices(json!({ "save": "s" })).contains("already there"));
    assert!(notices(json!({ "save": "played" })).contains("Saved scenes/played.json"));

    let ticks = [99, 0, 65, 15, 95, 94, 10, 64];
    let shown = ticks.map(|tick| debugger.view(tick, json!([]))["detail"]["state"].take());
    assert_eq!((&shown[2]["rules"]["move"], &shown[4]["facts"]["hp"]), (&json!("listen"), &json!(3.0)));
    assert_eq!(project.read("scenes/s.json"), scene);
    assert!(project.read("scenes/played.json").starts_with("// A note.\n"));
    project.write("scenes/s.json", project.read("scenes/played.json"));
    let lines = trace(&project, &[]);
    for (tick, shown) in ticks.into_iter().zip(shown) {
        let traced = &lines[tick]["npcs"][0];
        let yaw = |npc: &Value| npc["yaw"].as_f64().unwrap() as f32;
        assert_eq!((&shown["rules"], &shown["facts"], yaw(&shown)), (&traced["rules"], &traced["facts"], yaw(traced)));
    }
}

#[test]
fn a_reload_takes_over_on_the_tick_shown_and_a_broken_one_does_not() {
    let project = project(&visit(json!([])));
    let debugger = Debugger::open(&project);
    assert_eq!(debugger.rule(15), "watch");
    project.write("behaviors/sentry.ts", SENTRY.replace("sensed.seen", "sensed.sene"));
    debugger.notice_files();
    assert!(debugger.view(15, json!([]))["status"]["errors"].as_str().unwrap().contains("sene"));
    assert_eq!(debugger.rule(15), "watch");

    project.write("behaviors/sentry.ts", SENTRY.replace("\"watch\"", "\"stare hard\""));
    debugger.notice_files();
    assert_eq!(debugger.view(15, json!([]))["status"]["errors"], Value::Null);
    assert_eq!([15, 70, 14, 16].map(|tick| debugger.rule(tick)), ["stare hard", "otherwise", "watch", "stare hard"]);
    debugger.view(14, json!(["restart"]));
    assert_eq!(debugger.rule(14), "stare hard");
}

#[test]
fn a_scene_is_saved_only_if_it_runs_and_without_what_no_longer_holds() {
    let project = project(&visit(json!([{ "at": 20, "npc": "gate", "facts": { "hp": { "min": 4 } } }])));
    let debugger = Debugger::open(&project);
    let save = |name: &str| debugger.view(15, json!([{ "save": name }]))["status"]["notices"].to_string();
    debugger.view(15, json!([{ "cue": { "set": "gate", "facts": { "hp": 3 } } }]));
    assert!(save("plain").contains("without the old expectations"));
    assert!(!project.read("scenes/plain.json").contains("expect"));
    project.npcc(&["run", "scenes/plain.json"]).succeeds();

    project.write("behaviors/sentry.ts", SENTRY.replace("\"watch\"", "\"stare\""));
    debugger.notice_files();
    assert!(save("reloaded").contains("before 15 ran older code"));
    project.write("behaviors/sentry.ts", SENTRY.replace("hp", "health"));
    debugger.notice_files();
    assert!(save("renamed").contains("Not saved: it would not run"));
    assert!(!project.path("scenes/renamed.json").exists());
}

#[test]
fn an_edit_that_fails_leaves_the_others_of_its_tick() {
    let project = project(&visit(json!([])));
    let debugger = Debugger::open(&project);
    let again = json!({ "cue": { "spawn": { "id": "player", "components": [{ "type": "player" }] } } });
    let view = debugger.view(5, json!([again, { "cue": { "set": "gate", "facts": { "hp": 3 } } }]));
    assert!(view["status"]["notices"].to_string().contains("already an entity"));
    assert_eq!(view["detail"]["state"]["facts"]["hp"], 3.0);
}

#[test]
fn a_request_that_stalls_holds_up_no_other() {
    let project = project(&visit(json!([])));
    let debugger = Debugger::open(&project);
    let mut stalled = TcpStream::connect(&debugger.host).unwrap();
    let headers = format!("Host: {}\r\nContent-Type: application/json\r\nContent-Length: 5000", debugger.host);
    write!(stalled, "POST /view HTTP/1.1\r\n{headers}\r\n\r\n{{").unwrap();
    assert_eq!([15, 70].map(|tick| debugger.rule(tick)), ["watch", "otherwise"]);
}

#[test]
fn only_a_loaded_graph_is_written_and_only_for_the_page() {
    let walker = json!({ "id": "a", "components": [{ "type": "script", "module": "behaviors/sentry-tree" }] });
    let project = project(&json!({ "entities": [walker] }));
    project.npcc(&["new", "sentry-tree"]).succeeds();
    let debugger = Debugger::open(&project);
    let graphs: Value = serde_json::from_slice(&debugger.post("/graphs", &json!({}))).unwrap();
    let (file, version) = (graphs[0]["file"].as_str().unwrap(), &graphs[0]["version"]);
    let own = format!("Host: {}\r\nContent-Type: application/json", debugger.host);
    let from_page = format!("{own}\r\nOrigin: http://{}", debugger.host);
    let write = |headers: &str, file: &str| {
        let draft = json!({ "file": file, "json": r#"{ "root": null }"#, "replacing": version });
        debugger.send("POST /draft", headers, &draft.to_string()).0
    };
    assert_eq!(write(&own, file), 403);
    assert_eq!(["scenes/s.json", "behaviors/sentry-tree.ts"].map(|other| write(&from_page, other)), [409, 409]);
    assert!(project.read(file).contains("selector"));
    assert_eq!([write(&from_page, file), write(&from_page, file)], [200, 409]);
    assert_eq!(project.read(file), "{\n  \"root\": null\n}\n");
}
