//! The other commands name the `bridge` command for a server that needs it.

use super::harness::Mock;
use crate::support::project::Project;
use crate::support::run::mcp_migrate;
use crate::support::toolchain::require;

#[test]
fn a_legacy_server_gets_its_own_command_and_a_bridged_one_none() {
    require!("python3");
    let mock = Mock::with_quirk("dies");
    let (words, bridge) = (mock.words(), mock.bridge(&[]));
    for command in ["analyze", "plan"] {
        let flags = [command, "--format", "text"];
        let legacy = mcp_migrate(&[&flags[..], &words.each_ref().map(String::as_str)].concat());
        assert!(legacy.stdout.contains(&format!("mcp-migrate bridge {}", words.join(" "))), "{legacy:?}");
        let bridged = mcp_migrate(&[&flags[..], &["--url", &bridge.url]].concat()).exits(0);
        assert!(!bridged.stdout.contains("mcp-migrate bridge"), "{bridged:?}");
    }
}

#[test]
fn a_package_that_cannot_be_patched_gets_the_command() {
    let manifest = "[package]\nname = \"notes\"\n\n[dependencies]\nrmcp = \"0.8\"\n";
    let project = Project::new(&[("Cargo.toml", manifest), ("src/main.rs", "use rmcp::ServerHandler;\n")]);
    for command in ["patch", "plan"] {
        let output = project.mcp_migrate(&[command, "--path", "."]);
        assert!(format!("{}{}", output.stdout, output.stderr).contains("mcp-migrate bridge -- "), "{output:?}");
    }
}
