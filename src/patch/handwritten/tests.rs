use super::*;
use crate::patch::harness::patch;

/// Each finding as `path:line rule`.
fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let show = |finding: Finding| {
        let at = finding.location().unwrap();
        format!("{}:{} {}", at.path, at.line, finding.rule.id)
    };
    patch(files).findings.into_iter().map(show).collect()
}

const SCRIPT: &str = "const id = req.headers['mcp-session-id'];
res.setHeader('Mcp-Session-Id', id);
switch (message.method) {
  case 'initialize': return { protocolVersion, serverInfo };
  case 'tools/list': send({ method: 'notifications/message' });
}
";

#[test]
fn a_switch_with_sessions_and_logging() {
    let expected =
        ["s.js:1 mcp-session-id-removed", "s.js:4 initialize-handshake-removed", "s.js:5 logging-deprecated"];
    assert_eq!(findings(&[("s.js", SCRIPT)]), expected);
}

#[test]
fn each_way_to_dispatch() {
    for (name, text) in [
        ("a.ts", "const info = { serverInfo: {} };\nconst table = { initialize() {}, 'tools/call': call };"),
        ("a.ts", "const info = { serverInfo: {} };\nrpc.addMethod('initialize', a); rpc.addMethod(`tools/call`, b);"),
        ("a.py", "info = {'serverInfo': {}}\nif m == 'initialize': pass\nelif m in ('tools/list', 'list'): pass\n"),
        ("a.py", "match m:\n  case 'initialize': dict(serverInfo=1)\n  case 'ping' | 'tools/list': pass\n"),
        ("a.py", "r = {'serverInfo': 1}\nself.handlers['initialize'] = a\nself.handlers['tools/call'] = b\n"),
        (
            "a.js",
            "const result = { protocolVersion, capabilities: {} };\nif (m == 'initialize' || m == 'tools/list') {}",
        ),
        ("a.go", "package a\nvar t = map[string]f{\"initialize\": a, \"tools/list\": b}\nvar r = R{ServerInfo: i}\n"),
    ] {
        assert_eq!(findings(&[(name, text)]), [format!("{name}:2 initialize-handshake-removed")], "{text}");
    }
}

#[test]
fn constants_are_followed_across_files() {
    let files = [
        ("go.mod", "module m\n"),
        (
            "rpc/names.go",
            "package rpc\nconst (\nInit = \"initialize\"\nList = \"tools/list\"\nSession = \"Mcp-Session-Id\"\n)\n",
        ),
        (
            "serve.go",
            "package m\nfunc f() {\nswitch r.Method {\ncase rpc.Init:\nreply(R{ServerInfo: i})\ncase rpc.List:\nw.Header().Set(rpc.Session, id)\n}\n}\n",
        ),
    ];
    assert_eq!(findings(&files), ["serve.go:4 initialize-handshake-removed", "serve.go:7 mcp-session-id-removed"]);
}

#[test]
fn a_server_for_both_eras_may_keep_its_handshake_and_sessions() {
    let both = SCRIPT.replace("send({ method: 'notifications/message' });", "\n  case 'server/discover':");
    assert!(findings(&[("s.js", &both)]).is_empty());
}

#[test]
fn quiet_about_sdks_tests_clients_proxies_and_other_protocols() {
    let with_sdk = format!("import {{ Server }} from '@modelcontextprotocol/server';\n{SCRIPT}");
    let client = "const { serverInfo } = await request('initialize');\nsend({ method: 'tools/list' });\nr.headers.get('mcp-session-id');";
    let client_class =
        "class C { initialize() { this.serverInfo = r.serverInfo; } }\nconst timeouts = { 'tools/call': 60 };";
    let proxy =
        "if m == 'initialize': session = r.headers['Mcp-Session-Id']\nelif m == 'tools/call': audit(r['serverInfo'])\n";
    let language_server = "// Unlike MCP there is no tools/list.\nswitch (m) { case 'initialize': return { serverInfo }; case 'textDocument/hover': }";
    let prose = "'''if m == \"initialize\" or m == \"tools/list\": {\"serverInfo\": 1}'''\n";
    for file in [
        ("s.js", &*with_sdk),
        ("test/mock.js", SCRIPT),
        ("c.js", client),
        ("k.js", client_class),
        ("p.py", proxy),
        ("l.js", language_server),
        ("d.py", prose),
    ] {
        assert!(findings(&[file]).is_empty(), "{}", file.0);
    }
}
