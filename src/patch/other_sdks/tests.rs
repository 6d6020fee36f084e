use super::{ECOSYSTEMS, KNOWN, Release};
use crate::patch::Package;
use crate::patch::harness::patch;

/// Each package as `path sdk declared resolved`, followed by what is said of it.
fn rows(files: &[(&str, &str)]) -> Vec<String> {
    let patched = patch(files);
    let show = |package: &Package| {
        let finding =
            patched.findings.iter().find(|finding| finding.location().unwrap().path.starts_with(&package.path));
        let verdict = finding.map_or("quiet", |finding| if finding.is_blocking() { "blocks" } else { "may block" });
        let [declared, resolved] =
            [&package.declared, &package.resolved].map(|version| version.as_deref().unwrap_or("-"));
        format!("./{} {} {declared} {resolved}: {verdict}", package.path, package.sdk)
    };
    patched.packages.iter().map(show).collect()
}

#[test]
fn the_locked_version_decides() {
    let lock = "[[package]]\nname = \"rmcp\"\nversion = \"0.8.5\"\n[[package]]\nname = \"rmcp\"\nversion = \"3.1.4\"\n";
    let files = [
        ("Cargo.lock", lock),
        ("a/Cargo.toml", "[dependencies]\nrmcp = \"0.8\"\n"),
        ("b/Cargo.toml", "[dependencies]\nrmcp = \"3\"\n"),
    ];
    assert_eq!(rows(&files), ["./a rmcp 0.8 0.8.5: blocks", "./b rmcp 3 3.1.4: quiet"]);
}

#[test]
fn a_range_blocks_only_when_it_cannot_reach_the_needed_release() {
    for (range, verdict) in [
        ("~> 0.4", "blocks"),
        ("1.1.0", "blocks"),
        ("~> 1.0", "may block"),
        (">= 0.4", "may block"),
        ("~> 1.2", "quiet"),
    ] {
        assert_eq!(rows(&[("Gemfile", &format!("gem 'mcp', '{range}'"))]), [format!("./ mcp {range} -: {verdict}")]);
    }
    assert_eq!(rows(&[("composer.json", r#"{"require": {"mcp/sdk": "^0.3"}}"#)]), ["./ mcp/sdk ^0.3 -: blocks"]);
}

#[test]
fn a_family_is_one_row_and_a_preview_is_not_the_release() {
    let project = r#"<Project><PackageReference Include="ModelContextProtocol" Version="2.0.0-preview.1" />
                     <PackageReference Include="ModelContextProtocol.AspNetCore" /></Project>"#;
    let files = [
        ("a/a.csproj", project),
        ("a/b.cs", "#:package ModelContextProtocol@1.0.0"),
        ("c.cs", "#:package ModelContextProtocol@2.1.0"),
    ];
    assert_eq!(
        rows(&files),
        ["./a ModelContextProtocol 2.0.0-preview.1 -: blocks", "./c.cs ModelContextProtocol 2.1.0 -: quiet"]
    );
}

#[test]
fn with_no_known_release_nothing_is_claimed() {
    let spring = "api(platform(\"org.springframework.ai:spring-ai-bom:1.0.3\"))\napi(\"org.springframework.ai:spring-ai-starter-mcp-server\")";
    let files = [
        ("java/build.gradle.kts", spring),
        ("kotlin/gradle/libs.versions.toml", "[libraries]\nsdk = \"io.modelcontextprotocol:kotlin-sdk-server:0.14.0\""),
        (
            "swift/Package.swift",
            r#".package(url: "https://github.com/modelcontextprotocol/swift-sdk.git", from: "0.10.0")"#,
        ),
    ];
    let expected = [
        "./java org.springframework.ai:spring-ai-starter-mcp-server 1.0.3 -: may block",
        "./kotlin io.modelcontextprotocol:kotlin-sdk-server 0.14.0 -: may block",
        "./swift modelcontextprotocol/swift-sdk 0.10.0 -: may block",
    ];
    assert_eq!(rows(&files), expected);
}

#[test]
fn a_name_counts_only_whole_and_in_its_own_ecosystem() {
    let files = [
        ("Cargo.toml", "[dependencies]\nmcp = \"1\"\nrmcp-openapi = \"1\"\n"),
        ("Gemfile", "gem 'rmcp'\ngem 'mcp-rb'\n"),
    ];
    assert!(rows(&files).is_empty());
}

#[test]
fn the_java_sdk_is_new_enough_only_with_its_modern_package() {
    let build = ("build.gradle", "implementation 'io.modelcontextprotocol.sdk:mcp:2.2.0'");
    for (module, verdict) in [("server", "blocks"), ("modern.server", "quiet"), ("client", "quiet")] {
        let source = format!("import io.modelcontextprotocol.{module}.McpServer;");
        let expected = format!("./ io.modelcontextprotocol.sdk:mcp 2.2.0 -: {verdict}");
        assert_eq!(rows(&[build, ("src/A.java", &source)]), [expected]);
    }
}

#[test]
fn every_row_names_an_ecosystem_that_is_read() {
    for known in &KNOWN.sdk {
        assert!(ECOSYSTEMS.iter().any(|ecosystem| ecosystem.name == known.ecosystem), "{}", known.ecosystem);
        assert!(known.needs.as_deref().is_none_or(|needs| Release::first_in(needs).is_some()));
    }
}
