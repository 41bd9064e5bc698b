//! `npcc mcp`: the commands as tools for an assistant, and the manual as resources, on the standard streams.

mod diagnostics;
mod folder;
mod graphs;
mod reply;

use std::path::PathBuf;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::*;
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Deserialize;

use super::explain::explain;
use super::run::Sample;
use super::worker::Job;
use crate::exit::{Failure, Outcome};
pub use diagnostics::diagnose;
use folder::Folder;
pub use graphs::{EditGraph, ReadGraph};
use reply::{Answer, Reply};

const MANUAL: &str = "npcc://manual/";
const INSTRUCTIONS: &str = "npcc compiles NPC behaviours written in TypeScript, and plays them in JSON scenes at 60 \
    ticks a second. Read the resource npcc://manual/language.md, and the pages that it links to, before \
    writing a behaviour; scenes.md and testing.md before a scene; and graphs.md before a graph. After each edit call \
    check, then test; when an NPC surprises you, call why. Paths are relative to the project's folder.";

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder. Paths outside it are refused
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Stop a tool that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub fn run(args: Args) -> Outcome {
    let server = Server { folder: Folder::open(&args.folder, args.timeout)? };
    let unable = |error: &dyn std::fmt::Display| Failure::Unable(format!("cannot serve: {error}"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| unable(&error))?;
    runtime.block_on(async {
        let service = server.serve(rmcp::transport::stdio()).await.map_err(|error| unable(&error))?;
        service.waiting().await.map(drop).map_err(|error| unable(&error))
    })
}

struct Server {
    folder: Folder,
}

type Call = RequestContext<RoleServer>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// A file, or a folder to search. By default the whole project.
    #[serde(default)]
    path: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Why {
    /// A scene, or a game's recording (.npcrec).
    scene: PathBuf,
    /// The NPC's id in the scene. A member of a troop is written `troop.0`.
    npc: String,
    /// The tick to explain, from 0.
    tick: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Route {
    /// A scene, or a level file.
    level: PathBuf,
    /// Where the route starts: x, y and z in metres, with y up.
    from: [f32; 3],
    /// Where it ends.
    to: [f32; 3],
    /// The radius of the body, in metres; 0.35 by default.
    radius: Option<f32>,
    /// The height of the body, in metres; 1.8 by default.
    height: Option<f32>,
    /// Keep out of the light.
    #[serde(default)]
    stealth: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Topic {
    /// A diagnostic's code, such as unknown-fact; or actions, reads or operations.
    code: String,
}

#[tool_router]
impl Server {
    /// Finds the errors and warnings in behaviours, each with its place and its likely fix.
    #[tool(annotations(read_only_hint = true))]
    async fn check(&self, Parameters(Search { path }): Parameters<Search>, call: Call) -> Answer {
        self.folder.work(Job::Diagnose(self.folder.inside(&path)?), call).await
    }

    /// Plays a scene or a recording. Gives a summary, the state of the chosen NPCs on the chosen ticks, and their first 100 events.
    #[tool(annotations(read_only_hint = true))]
    async fn run(&self, Parameters(mut sample): Parameters<Sample>, call: Call) -> Answer {
        sample.scene = self.folder.inside(&sample.scene)?;
        self.folder.work(Job::Run(sample), call).await
    }

    /// Plays every scene that has expectations, and explains each one that fails.
    #[tool(annotations(read_only_hint = true))]
    async fn test(&self, Parameters(Search { path }): Parameters<Search>, call: Call) -> Answer {
        self.folder.command("test", &path, &[], call).await
    }

    /// Explains one NPC's decision on one tick: each rule's verdict with its values, its task, and what it saw.
    #[tool(annotations(read_only_hint = true))]
    async fn why(&self, Parameters(Why { scene, npc, tick }): Parameters<Why>, call: Call) -> Answer {
        self.folder.command("why", &scene, &[format!("--npc={npc}"), format!("--tick={tick}")], call).await
    }

    /// Finds a route through a level, or says that there is none.
    #[tool(annotations(read_only_hint = true))]
    async fn path(&self, Parameters(route): Parameters<Route>, call: Call) -> Answer {
        let point = |name, [x, y, z]: [f32; 3]| format!("--{name}={x},{y},{z}");
        let mut flags = vec![point("from", route.from), point("to", route.to), "--format=json".into()];
        flags.extend(route.radius.map(|radius| format!("--radius={radius}")));
        flags.extend(route.height.map(|height| format!("--height={height}")));
        flags.extend(route.stealth.then(|| "--stealth".into()));
        self.folder.command("path", &route.level, &flags, call).await
    }

    /// Explains an error or warning with an example, or lists the language's actions, reads or operations.
    #[tool(annotations(read_only_hint = true))]
    async fn explain(&self, Parameters(Topic { code }): Parameters<Topic>) -> Answer {
        explain(&code).map(Reply::from).map_err(|failure| failure.message().into())
    }

    /// Lists the JSON trees and machines that behaviours load. Given a file, gives its graph, its version, and the
    /// conditions, actions and facts that it may name.
    #[tool(annotations(read_only_hint = true))]
    async fn read_graph(&self, Parameters(mut request): Parameters<ReadGraph>, call: Call) -> Answer {
        request.file = request.file.map(|file| self.folder.inside(&file)).transpose()?;
        self.folder.work(Job::ReadGraph(request), call).await
    }

    /// Applies a JSON Patch to a graph. The file is written only if every behaviour that loads it then has no errors,
    /// and it has not changed since it was read.
    #[tool(annotations(destructive_hint = true))]
    async fn edit_graph(&self, Parameters(mut request): Parameters<EditGraph>, call: Call) -> Answer {
        request.file = self.folder.inside(&request.file)?;
        self.folder.work(Job::EditGraph(request), call).await
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("npcc", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Call,
    ) -> Result<ListResourcesResult, ErrorData> {
        let pages = npcc_manual::PAGES.iter().map(|(name, text)| {
            let title = text.lines().next().unwrap_or_default().trim_start_matches("# ");
            Resource::new(format!("{MANUAL}{name}"), *name).with_title(title).with_mime_type("text/markdown")
        });
        Ok(ListResourcesResult::with_all_items(pages.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Call,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let page = npcc_manual::PAGES.iter().find(|(name, _)| request.uri.strip_prefix(MANUAL) == Some(name));
        let (_, text) = page.ok_or_else(|| ErrorData::resource_not_found("the manual has no such page", None))?;
        let contents = ResourceContents::text(*text, request.uri).with_mime_type("text/markdown");
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}
