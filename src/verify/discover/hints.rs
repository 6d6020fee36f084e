//! What a package's source shows of its transports, and of the flags and variables that choose among them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::snapshot::Wire;

const MOST_SWITCHES: usize = 5;

/// The SDKs' names for serving on each transport.
const STDIO: &str =
    r"StdioServerTransport|serveStdio|stdio_server|run_stdio|ServeStdio|NewStdioServer|mcp\.(New)?StdioTransport";
const HTTP: &str = r#"StreamableHTTPServerTransport|createMcpHandler|StreamableHTTPSessionManager|NewStreamableHTTP(Handler|Server)|http_app\(|run_streamable_http|["']streamable-http["']"#;
const SSE: &str =
    r#"SSEServerTransport|SseServerTransport|NewSSE(Handler|Server)|sse_app\(|run_sse|transport\s*=\s*["']sse["']"#;
/// A high-level server that is run, which is on stdio unless it is told otherwise.
const RUNS: &str = r"(?s)(FastMCP|MCPServer)\b.*\.(run|run_async|start)\(|\b(mcp|server)\.run\(";
const BUILDS_A_SERVER: &str =
    r"McpServer|FastMCP|MCPServer|mcp\.server|sdk/server|modelcontextprotocol/server|mcp\.NewServer";

struct Patterns {
    wires: [(Wire, Regex); 3],
    runs: Regex,
    builds_a_server: Regex,
    variable: Regex,
    path: Regex,
    go_flag: Regex,
}

static PATTERNS: LazyLock<Result<Patterns, regex::Error>> = LazyLock::new(|| {
    Ok(Patterns {
        wires: [(Wire::Stdio, Regex::new(STDIO)?), (Wire::Http, Regex::new(HTTP)?), (Wire::Sse, Regex::new(SSE)?)],
        runs: Regex::new(RUNS)?,
        builds_a_server: Regex::new(BUILDS_A_SERVER)?,
        variable: Regex::new(r"(?-u:\b)[A-Z0-9_]*PORT(_TYPE|_MODE)?(?-u:\b)")?,
        path: Regex::new(r#"["'`](?:[A-Z]+ )?((?:/[a-z0-9_-]+){0,3}/(?:mcp|sse)/?)["'`]"#)?,
        go_flag: Regex::new(r#"\.String(?:Var)?P?\((?:&[\w.]+, )?"(transport|http|sse|port)""#)?,
    })
});

/// Words and variables that may make a server use another transport.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Switch {
    pub(super) words: Vec<String>,
    pub(super) env: Vec<(String, String)>,
}

#[derive(Default)]
pub(in crate::verify) struct Hints {
    /// All the package's source, joined.
    source: String,
}

impl Hints {
    pub(in crate::verify) fn of<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        Self { source: texts.collect::<Vec<_>>().join("\n") }
    }

    /// Whether a file with this text connects a server to a transport.
    pub(super) fn serves(text: &str) -> bool {
        let Ok(patterns) = &*PATTERNS else { return false };
        patterns.runs.is_match(text) || patterns.wires.iter().any(|(_, sign)| sign.is_match(text))
    }

    /// False for a package that is only a client.
    pub(in crate::verify) fn has_server(&self) -> bool {
        Self::serves(&self.source) || PATTERNS.as_ref().is_ok_and(|known| known.builds_a_server.is_match(&self.source))
    }

    /// The transports that the source serves on, or offers as a choice.
    pub(super) fn wires(&self) -> Vec<Wire> {
        let Ok(patterns) = &*PATTERNS else { return Vec::new() };
        let has_choice = self.has_flag("transport") || !self.transport_variables().is_empty();
        let is_there = |(wire, sign): &&(Wire, Regex)| {
            sign.is_match(&self.source) || (has_choice && !self.names(*wire).is_empty())
        };
        patterns.wires.iter().filter(is_there).map(|(wire, _)| *wire).collect()
    }

    /// The paths at which to look for an endpoint.
    pub(super) fn paths(&self) -> Vec<String> {
        let written = PATTERNS.iter().flat_map(|patterns| patterns.path.captures_iter(&self.source));
        let mut seen = BTreeSet::new();
        // A stream at `/sse` is waited for, so it is tried only where the source gives a reason.
        let usual =
            if self.source.is_empty() || self.wires().contains(&Wire::Sse) { &["/mcp", "/sse"][..] } else { &["/mcp"] };
        let all = usual.iter().map(|path| (*path).to_owned()).chain(written.map(|parts| parts[1].to_owned()).take(8));
        all.chain(["/".to_owned()]).filter(|path| seen.insert(path.clone())).collect()
    }

    /// What may start the server on `wire`, the likeliest first. `port` is free.
    pub(super) fn switches(&self, wire: Wire, port: u16) -> Vec<Switch> {
        let base = if wire == Wire::Stdio { Switch::default() } else { self.on_port(port) };
        let with_words = |words: &[&str]| Switch {
            words: words.iter().map(|word| (*word).to_owned()).chain(base.words.clone()).collect(),
            env: base.env.clone(),
        };
        let (names, variables, mut found) = (self.names(wire), self.transport_variables(), Vec::new());
        if self.has_flag("transport") {
            found.extend(names.iter().map(|name| with_words(&["--transport", name])));
        }
        for name in spellings(wire).iter().filter(|name| self.has_flag(name)) {
            let (flag, address) = (format!("--{name}"), format!("127.0.0.1:{port}"));
            found.push(if self.has_go_flag(name) { with_words(&[&flag, &address]) } else { with_words(&[&flag]) });
        }
        for name in names.iter().filter(|_| !variables.is_empty()) {
            let mut switch = base.clone();
            switch.env.extend(variables.iter().map(|variable| ((*variable).to_owned(), (*name).to_owned())));
            found.push(switch);
        }
        if base != Switch::default() {
            found.push(base.clone());
        }
        // As a subcommand.
        found.extend(names.iter().map(|name| with_words(&[name])));
        found.truncate(MOST_SWITCHES);
        found
    }

    fn on_port(&self, port: u16) -> Switch {
        // Other names, such as `REDIS_PORT`, are those of a backend.
        let is_own = |name: &&str| {
            let is_listening = name.split('_').any(|part| ["MCP", "HTTP", "SSE", "LISTEN", "BIND"].contains(&part));
            *name == "PORT" || (name.ends_with("_PORT") && is_listening)
        };
        let env = self.variables().into_iter().filter(is_own).map(|name| (name.to_owned(), port.to_string()));
        let words = if self.has_flag("port") { vec!["--port".to_owned(), port.to_string()] } else { Vec::new() };
        Switch { words, env: env.collect() }
    }

    fn variables(&self) -> BTreeSet<&str> {
        let found = PATTERNS.iter().flat_map(|patterns| patterns.variable.find_iter(&self.source));
        found.map(|name| name.as_str()).collect()
    }

    fn transport_variables(&self) -> Vec<&str> {
        self.variables().into_iter().filter(|name| name.contains("TRANSPORT")).collect()
    }

    /// Those names of `wire` that the source holds as a string.
    fn names(&self, wire: Wire) -> Vec<&'static str> {
        let is_quoted =
            |name: &&str| ['"', '\''].iter().any(|quote| self.source.contains(&format!("{quote}{name}{quote}")));
        spellings(wire).iter().copied().filter(is_quoted).collect()
    }

    fn has_flag(&self, name: &str) -> bool {
        let flag = format!("--{name}");
        let ends_there = |(start, _): (usize, &str)| {
            !self.source[start + flag.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '-')
        };
        self.source.match_indices(&flag).any(ends_there) || self.has_go_flag(name)
    }

    /// Go declares a flag without its dashes. One that names a transport takes the address to listen on.
    fn has_go_flag(&self, name: &str) -> bool {
        PATTERNS.iter().flat_map(|patterns| patterns.go_flag.captures_iter(&self.source)).any(|parts| &parts[1] == name)
    }
}

fn spellings(wire: Wire) -> &'static [&'static str] {
    match wire {
        Wire::Stdio => &["stdio"],
        Wire::Http => &["streamable-http", "streamableHttp", "httpStream", "http", "streamable_http", "streamable"],
        Wire::Sse => &["sse"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_switch(source: &str, wire: Wire) -> String {
        let Switch { words, env } = Hints::of([source].into_iter()).switches(wire, 9).remove(0);
        env.iter().map(|(name, value)| format!("{name}={value}")).chain(words).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_way_to_choose_a_transport_is_tried() {
        for (source, wire, expected) in [
            (
                r#"option("--transport <t>"); option("--port <n>"); t === "http""#,
                Wire::Http,
                "--transport http --port 9",
            ),
            ("argv.includes('--stdio'); env.PORT", Wire::Stdio, "--stdio"),
            (r#"getenv("APP_TRANSPORT") == "sse"; getenv("REDIS_PORT")"#, Wire::Sse, "APP_TRANSPORT=sse"),
            ("process.env.MCP_HTTP_PORT; '--http-only'", Wire::Http, "MCP_HTTP_PORT=9"),
            (r#"flag.String("http", "", "address")"#, Wire::Http, "--http 127.0.0.1:9"),
            (r#"Use: "stdio""#, Wire::Stdio, "stdio"),
        ] {
            assert_eq!(first_switch(source, wire), expected, "{source}");
        }
    }

    #[test]
    fn a_client_transport_or_a_url_scheme_is_not_served() {
        let source = "import StreamableHTTPClientTransport; scheme == 'http'; new StdioServerTransport()";
        assert_eq!(Hints::of([source].into_iter()).wires(), [Wire::Stdio]);
    }
}
