//! The `bridge` subcommand.

mod access;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::builder::RangedU64ValueParser;
use url::Url;

use super::Exit;
use super::output::say;
use super::target::{TargetArgs, parse_duration, parse_header, parse_url};
use crate::bridge::{self, Collector, Era, Input, Limits, Listen, Options, ServerOptions};
use crate::config::Config;
use crate::transport::{Endpoint, Target};
use access::AccessArgs;

const EXAMPLES: &str = "\
Examples:
  mcp-migrate bridge -- java -jar server.jar                  Serve on stdio, as an editor's entry
  mcp-migrate bridge --listen 8080 -- ./server                Serve http://127.0.0.1:8080/mcp
  mcp-migrate bridge --listen 8080 --url http://localhost:3000/sse
  mcp-migrate bridge --store bridge.db --record calls.jsonl -- ./server";

const USAGE: &str = "mcp-migrate bridge [OPTIONS] <-- COMMAND...|--url URL>";

#[derive(Debug, clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
#[command(mut_arg("timeout", |flag| flag.help("How long the server may take to start [default: 60s]")))]
#[command(mut_arg("url", |flag| flag.help("The server's Streamable HTTP or HTTP+SSE endpoint")))]
#[command(mut_arg("target", |flag| flag.help("A target of mcp-migrate.toml")))]
pub(super) struct Args {
    /// Serve HTTP at /mcp instead of stdio. A port alone listens on 127.0.0.1
    #[arg(long, value_name = "[IP:]PORT", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// Also accept requests from web pages of this origin, or through a proxy of this name (repeatable)
    #[arg(long, value_name = "URL", value_parser = parse_url, requires = "listen")]
    allow_origin: Vec<Url>,
    /// Keep results and an audit log in this SQLite file, or in PostgreSQL [default: results in memory]
    #[arg(long, value_name = "PATH|URL", env = "MCP_MIGRATE_STORE", hide_env_values = true)]
    store: Option<String>,
    /// Add each call to this calls file, for `verify --calls`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Send traces to this OpenTelemetry collector, such as http://localhost:4318
    #[arg(long, value_name = "URL", env = "OTEL_EXPORTER_OTLP_ENDPOINT", hide_env_values = true)]
    otlp: Option<String>,
    /// The server's era [default: found by a probe, which starts the server once more]
    #[arg(long, value_enum)]
    era: Option<Era>,
    /// What a legacy server may ask of new clients (comma-separated)
    #[arg(long, value_enum, value_name = "KINDS", value_delimiter = ',', default_value = "elicitation,sampling,roots")]
    input: Vec<Input>,
    /// Answer a legacy server's `roots/list` with this folder, for new clients (repeatable)
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    #[command(flatten)]
    server: TargetArgs,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The largest message that a client may send
    #[arg(long, value_name = "MB", default_value_t = 16, value_parser = up_to(1024))]
    max_message_mb: usize,
    /// How many connections may be open
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = up_to(1 << 20))]
    max_connections: usize,
    /// How many copies of the server may run: one for each user, and one for each old client's session
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = up_to(1 << 20))]
    max_upstreams: usize,
    /// How many of one user's calls may wait for an answer
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to(1 << 20))]
    max_parked: usize,
    /// How long a client has to answer a question
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = parse_duration)]
    answer_within: Duration,
    /// Stop the copy of a user or a session that has been unused for this long
    #[arg(long, value_name = "DURATION", default_value = "30m", value_parser = parse_duration)]
    idle: Duration,
    /// How long open calls have to finish at shutdown
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_duration)]
    drain: Duration,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let server = args.server_options()?;
    let (policy, authorization) = args.access.open()?;
    let LimitArgs { max_message_mb, max_connections, max_upstreams, max_parked, answer_within, idle, drain } =
        args.limits;
    bridge::run(Options {
        server,
        listen: args.listen.map(|address| Listen { address, origins: args.allow_origin, authorization }),
        policy,
        limits: Limits {
            message_bytes: max_message_mb << 20,
            connections: max_connections,
            upstreams: max_upstreams,
            parked_calls: max_parked,
            answer_within,
            idle,
            drain,
        },
        store: args.store.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
        record: args.record,
        collector: args.otlp.as_deref().filter(|url| !url.is_empty()).map(collector).transpose()?,
        say,
    })?;
    Ok(Exit::Passed)
}

impl Args {
    fn server_options(&self) -> anyhow::Result<ServerOptions> {
        // An editor starts the bridge in any folder, so a configuration file counts only when it is asked for.
        let config = if self.server.names().is_empty() { Config::default() } else { Config::discover(Path::new("."))? };
        let target = self.server.required(&config)?;
        let has_both = matches!(&target, Target::Http(endpoint) if endpoint.launch.is_some());
        ensure!(!has_both, "the bridge takes a command or --url, not both; start an HTTP server yourself");
        let roots = self.root.iter().map(|folder| root_url(folder)).collect::<anyhow::Result<_>>()?;
        Ok(ServerOptions {
            target,
            era: self.era,
            patience: self.server.timeouts().first,
            inputs: self.input.clone(),
            roots,
        })
    }
}

fn root_url(folder: &Path) -> anyhow::Result<String> {
    ensure!(folder.is_dir(), "--root {} is not a folder", folder.display());
    let url = Url::from_file_path(std::path::absolute(folder)?);
    Ok(url.map_err(|()| anyhow!("--root {} has no file URL", folder.display()))?.into())
}

/// Takes the rest of its settings from OpenTelemetry's usual variables.
fn collector(url: &str) -> anyhow::Result<Collector> {
    const TRACES: &str = "/v1/traces";

    let mut endpoint = Endpoint::new(parse_url(url).context("--otlp")?);
    let base = endpoint.url.path().trim_end_matches('/').trim_end_matches(TRACES).to_owned();
    endpoint.url.set_path(&format!("{base}{TRACES}"));
    let headers = std::env::var("OTEL_EXPORTER_OTLP_HEADERS").unwrap_or_default();
    for pair in headers.split(',').filter(|pair| !pair.trim().is_empty()) {
        let line = percent_encoding::percent_decode_str(&pair.replacen('=', ":", 1)).decode_utf8_lossy().into_owned();
        let (name, value) = parse_header(&line).ok().context("OTEL_EXPORTER_OTLP_HEADERS takes name=value pairs")?;
        endpoint.headers.set(&name, &value);
    }
    let service = std::env::var("OTEL_SERVICE_NAME").unwrap_or_else(|_| "mcp-migrate-bridge".to_owned());
    Ok(Collector { endpoint, service })
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text).parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "give a port, or an address and a port, as in 8080 or 127.0.0.1:8080"),
    }
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}
