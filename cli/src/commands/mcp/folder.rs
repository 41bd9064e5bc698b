//! Runs npcc inside the project's folder, within a limit on its time and on the size of its answer.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::super::worker::{self, Job};
use super::Call;
use super::reply::{Answer, MAX_BYTES, Reply};
use crate::exit::{Failure, Outcome};

pub struct Folder {
    root: PathBuf,
    timeout: Duration,
}

impl Folder {
    pub fn open(path: &Path, timeout_seconds: u32) -> Outcome<Self> {
        let root =
            path.read_dir().and_then(|_| path.canonicalize()).map_err(|error| Failure::io("open", path, error))?;
        Ok(Self { root, timeout: Duration::from_secs(timeout_seconds.into()) })
    }

    /// The path from the folder, with links followed, in a form that no command takes for a flag.
    pub fn inside(&self, path: &Path) -> Result<PathBuf, String> {
        let shown = path.display();
        let outside = || format!("{shown} is outside the project's folder");
        let joined = self.root.join(path);
        // The part that exists is judged first, so that no error tells whether a path outside exists.
        let (known, real) =
            joined.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?))).ok_or_else(outside)?;
        let within = real.strip_prefix(&self.root).map_err(|_| outside())?;
        match joined.strip_prefix(known).unwrap_or(path) {
            rest if rest.as_os_str().is_empty() => Ok(Path::new(".").join(within)),
            rest if rest.components().any(|part| part == Component::ParentDir) => Err(outside()),
            _ => Err(format!("there is no {shown} in the project's folder")),
        }
    }

    pub async fn command(&self, name: &str, path: &Path, flags: &[String], call: Call) -> Answer {
        let mut command = worker::npcc(name);
        command.arg(self.inside(path)?).args(flags);
        self.output(command, &[], call).await
    }

    pub async fn work(&self, job: Job, call: Call) -> Answer {
        let job = serde_json::to_vec(&job).map_err(|error| error.to_string())?;
        self.output(worker::npcc("worker"), &job, call).await
    }

    async fn output(&self, command: std::process::Command, input: &[u8], call: Call) -> Answer {
        let mut command = tokio::process::Command::from(command);
        let mut child = command.current_dir(&self.root).kill_on_drop(true).spawn().map_err(cannot_run)?;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = streams.expect("the streams are piped");
        let finished = async {
            let feed = async move { stdin.write_all(input).await };
            let (_, stdout, stderr, status) = tokio::try_join!(feed, start_of(stdout), start_of(stderr), child.wait())?;
            Ok((status, Reply::of(&[stdout, stderr])))
        };
        match call.ct.run_until_cancelled(tokio::time::timeout(self.timeout, finished)).await {
            None => Err("cancelled".to_owned().into()),
            Some(Err(_)) => {
                Err(format!("stopped after {} seconds; ask for fewer ticks or files", self.timeout.as_secs()).into())
            }
            Some(Ok(Err(error))) => Err(cannot_run(error).into()),
            Some(Ok(Ok((status, reply)))) if status.success() => Ok(reply),
            Some(Ok(Ok((status, reply)))) if reply.is_empty() => Err(format!("npcc ended with {status}").into()),
            Some(Ok(Ok((_, reply)))) => Err(reply),
        }
    }
}

/// Reads to the end, so that the command is not held up, and keeps enough to know that there was too much.
async fn start_of(mut stream: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    (&mut stream).take(MAX_BYTES as u64 + 1).read_to_end(&mut start).await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Ok(start)
}

fn cannot_run(error: io::Error) -> String {
    format!("cannot run npcc: {error}")
}
