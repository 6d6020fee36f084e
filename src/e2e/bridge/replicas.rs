//! Two bridges that share a real PostgreSQL.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use super::audit::{entries, verify};
use super::harness::{Bridge, Mock, wait_until};
use super::wire::tool;
use crate::support::project::Project;
use crate::support::run::{Output, run};
use crate::support::server::free_port;
use crate::support::toolchain::{self, require};

const NOBODY: u32 = 65534;

/// A server of its own, in a temporary folder. Dropping it stops it.
struct Postgres {
    programs: PathBuf,
    folder: Project,
    port: u16,
}

impl Postgres {
    fn start() -> Option<Self> {
        // Debian keeps the server's programs off the `PATH`, in a folder for each version.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let debians = versions.map(|version| version.path().join("bin/initdb")).filter(|path| path.is_file()).max();
        let Some(initdb) = debians.or_else(|| toolchain::find("initdb")) else {
            toolchain::available(&["initdb"]);
            return None;
        };
        let postgres = Self { programs: initdb.parent()?.to_owned(), folder: Project::new(&[]), port: free_port() };
        if rustix::process::geteuid().is_root() {
            chown(postgres.folder.root(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        run(postgres.command("initdb").args(["--username", "bridge", "--auth", "trust", "--no-sync", "data"])).exits(0);
        postgres.control("start").exits(0);
        Some(postgres)
    }

    /// PostgreSQL refuses to run as root, so it runs as the folder's owner.
    fn command(&self, program: &str) -> Command {
        let mut command = self.folder.command(self.programs.join(program), &[]);
        let owner = self.folder.root().metadata().unwrap();
        command.uid(owner.uid()).gid(owner.gid()).env("LC_ALL", "C");
        command
    }

    fn control(&self, action: &str) -> Output {
        let options = format!("-h 127.0.0.1 -p {} -c unix_socket_directories= -c fsync=off", self.port);
        run(self.command("pg_ctl").args([action, "-D", "data", "-l", "log", "-m", "fast", "-t", "180", "-o", &options]))
    }

    fn url(&self) -> String {
        format!("postgres://bridge@127.0.0.1:{}/postgres", self.port)
    }

    fn sql(&self, statement: &str) -> Output {
        run(self.command("psql").args(["--no-psqlrc", &self.url(), "--command", statement]))
    }

    /// They start at the same moment, and so both find the store empty.
    fn replicas(&self, mock: &Mock) -> [Bridge; 2] {
        std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| mock.bridge(&["--store", &self.url()]))).map(|start| start.join().unwrap())
        })
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.control("stop");
    }
}

#[test]
fn a_retry_on_another_replica_gets_its_answer_unless_the_first_was_killed() {
    require!("python3");
    let (Some(postgres), mock) = (Postgres::start(), Mock::new()) else { return };
    let [first, second] = postgres.replicas(&mock);
    let ask = |arguments| {
        let order = tool("order", arguments);
        first.client().request("tools/call", order.clone()).retry(&order)
    };
    let finished = ask(json!({"text": "tea"}));
    let together = [&second, &first, &second].map(|replica| replica.client().start("tools/call", finished.clone()));
    let results = together.map(|exchange| exchange.finish().text().to_owned());
    assert!(results[0].starts_with("tea for TEA") && results.iter().all(|result| *result == results[0]));

    let (parked, running) = (ask(json!({"text": "gin"})), ask(json!({"text": "rum", "until": mock.path("never")})));
    let mid_call = second.client().start("tools/call", running.clone());
    mock.wait_for("answered rum");
    first.signal(Signal::KILL);
    let too_late = second.client().start("tools/call", parked);
    mid_call.finish().fails_with("lost, effects unknown");
    too_late.finish().fails_with("lost, effects unknown");
    second.client().request("tools/call", running).fails_with("lost, effects unknown");
    assert_eq!(second.client().request("tools/call", finished).text(), results[0]);
    assert_eq!(["tea", "gin", "rum"].map(|text| mock.noted(&format!("effect {text}"))), [1; 3]);
    verify(&postgres.url()).exits(0);
}

#[test]
fn replicas_keep_one_chain_through_a_restart_of_the_database() {
    require!("python3");
    let (Some(postgres), mock) = (Postgres::start(), Mock::new()) else { return };
    let replicas = postgres.replicas(&mock);
    let calls =
        replicas.iter().cycle().take(40).map(|replica| replica.client().start("tools/call", tool("count", json!({}))));
    for exchange in calls.collect::<Vec<_>>() {
        exchange.finish().text();
    }
    assert_eq!(entries(&postgres.url()).len(), 80);

    postgres.control("stop").exits(0);
    replicas[0].client().call("count", json!({})).fails_with("was not sent");
    postgres.control("start").exits(0);
    wait_until("a call", || {
        replicas[0].client().call("count", json!({})).response["result"]["content"][0]["text"] == "21"
    });
    verify(&postgres.url()).exits(0);

    let forgery = "UPDATE mcp_bridge_audit SET entry = '{}' WHERE seq = 7";
    assert!(postgres.sql(forgery).exits(1).stderr.contains("append-only"));
    postgres.sql(&format!("ALTER TABLE mcp_bridge_audit DISABLE TRIGGER ALL; {forgery}")).exits(0);
    assert!(verify(&postgres.url()).exits(1).stdout.contains("record 7 does not match"));
}
