//! `--offline`: the run moves into a network namespace that holds only a loopback interface.
//!
//! Servers, checks and this program's own client then share that loopback. A second process of this program stays
//! outside and runs the installs and builds, which it is sent over a private socket.

use std::path::PathBuf;

/// The way back to the network.
pub(crate) struct Network(#[cfg_attr(not(target_os = "linux"), expect(dead_code))] PathBuf);

#[cfg(not(target_os = "linux"))]
impl Network {
    pub(crate) fn leave() -> anyhow::Result<Self> {
        anyhow::bail!("--offline needs Linux's network namespaces. Run it in a container, or leave the flag out")
    }

    pub(super) async fn run(
        &self,
        _: &crate::process::Launch,
        _: std::time::Duration,
    ) -> anyhow::Result<crate::process::Finished> {
        anyhow::bail!("--offline needs Linux")
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Command, ExitStatus, Stdio};
    use std::time::Duration;
    use std::{env, fs};

    use anyhow::{Context, bail, ensure};
    use serde_json::json;
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
    use tokio::net::{UnixListener, UnixStream};

    use super::Network;
    use crate::process::{self, Finished, Launch};

    /// Each holds the path of the socket: one for the process inside the namespace, one for the process outside.
    const INSIDE: &str = "MCP_MIGRATE_OFFLINE_INSIDE";
    const OUTSIDE: &str = "MCP_MIGRATE_OFFLINE_OUTSIDE";
    /// The first needs privileges, and the second a kernel that lets users make namespaces.
    const WAYS_IN: [&[&str]; 2] = [&["--net"], &["--net", "--map-current-user", "--keep-caps"]];
    const LOOPBACK_UP: &str = r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@""#;

    /// The words, the folder, the variables and the deadline of a command.
    type Order = (Vec<String>, Option<std::path::PathBuf>, Vec<(String, String)>, Duration);

    impl Network {
        /// Starts this program again, with the same arguments and no network. It returns only there.
        pub(crate) fn leave() -> anyhow::Result<Self> {
            if let Some(socket) = env::var_os(OUTSIDE) {
                serve(Path::new(&socket))?;
                bail!("the run has ended");
            }
            if let Some(socket) = env::var_os(INSIDE) {
                ensure!(is_cut_off(), "{INSIDE} is set, and there is a network; unset it");
                return Ok(Self(socket.into()));
            }
            let way_in = WAYS_IN.into_iter().find(|flags| works(flags)).context(
                "--offline cannot make a network namespace here. It needs `unshare`, `ip`, and either root or \
                 unprivileged user namespaces",
            )?;
            let (program, arguments) = (env::current_exe()?, Vec::from_iter(env::args_os().skip(1)));
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let folder = tempfile::Builder::new().prefix("mcp-migrate-").permissions(private).tempdir()?;
            let socket = folder.path().join("network");
            let listener = std::os::unix::net::UnixListener::bind(&socket).context("cannot open a socket in TMPDIR")?;
            let mut outside = Command::new(&program);
            outside.args(&arguments).env(OUTSIDE, &socket).stdin(OwnedFd::from(listener));
            outside.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            Err(unshare(way_in).arg(program).args(arguments).env(INSIDE, socket).exec()).context("cannot run `unshare`")
        }

        /// Runs `launch` with the network. Dropping the future stops it.
        pub(in crate::verify) async fn run(&self, launch: &Launch, deadline: Duration) -> anyhow::Result<Finished> {
            let mut stream = UnixStream::connect(&self.0).await.context("the process that installs has gone")?;
            let order = json!([Vec::from_iter(launch.words()), launch.cwd, launch.env, deadline]);
            stream.write_all(format!("{order}\n").as_bytes()).await?;
            let mut answer = String::new();
            stream.read_to_string(&mut answer).await?;
            let answer: Result<(Option<i32>, String), String> = serde_json::from_str(&answer)?;
            let (status, output) = answer.map_err(anyhow::Error::msg)?;
            Ok(Finished { status: status.map(ExitStatus::from_raw), output })
        }
    }

    fn unshare(flags: &[&str]) -> Command {
        let mut command = Command::new("unshare");
        command.args(flags).args(["sh", "-c", LOOPBACK_UP, "sh"]);
        command
    }

    fn works(flags: &[&str]) -> bool {
        unshare(flags).arg("true").output().is_ok_and(|output| output.status.success())
    }

    /// Whether there is no route to anywhere.
    fn is_cut_off() -> bool {
        fs::read_to_string("/proc/net/route").is_ok_and(|table| table.lines().count() <= 1)
    }

    /// Takes orders on the socket that is its stdin, until the process inside ends.
    fn serve(socket: &Path) -> anyhow::Result<()> {
        let listener = std::os::unix::net::UnixListener::from(std::io::stdin().as_fd().try_clone_to_owned()?);
        listener.set_nonblocking(true)?;
        let served = process::block_on(async {
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?;
            // The parent made the socket, and may have ended before the line above.
            let maker = UnixStream::connect(socket).await?.peer_cred()?.pid();
            ensure!(maker == Some(std::os::unix::process::parent_id().try_into()?), "the run has ended");
            let (listener, mut running) = (UnixListener::from_std(listener)?, tokio::task::JoinSet::new());
            loop {
                running.spawn(obey(listener.accept().await?.0));
            }
        });
        fs::remove_file(socket)?;
        fs::remove_dir(socket.with_file_name(""))?;
        served?
    }

    async fn obey(stream: UnixStream) -> anyhow::Result<()> {
        let (mut stream, mut line) = (BufReader::new(stream), String::new());
        stream.read_line(&mut line).await?;
        let (words, cwd, env, deadline): Order = serde_json::from_str(&line)?;
        let launch = Launch { cwd, env, ..Launch::new(words) };
        let finished = tokio::select! {
            finished = process::run(&launch, deadline) => finished,
            _ = stream.read_u8() => bail!("the order was taken back"),
        };
        let answer = finished.map(|done| (done.status.map(ExitStatus::into_raw), done.output));
        let answer = serde_json::to_vec(&answer.map_err(|error| error.to_string()))?;
        Ok(stream.write_all(&answer).await?)
    }
}
