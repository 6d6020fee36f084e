use proptest::prelude::*;

use super::*;

fn ecosystem(file: &str) -> &'static Ecosystem {
    ECOSYSTEMS.into_iter().find(|ecosystem| (ecosystem.is_manifest)(file)).unwrap()
}

/// Each dependency as `name requirement @line`.
fn read(name: &str, text: &str, shared: &[&str]) -> Vec<String> {
    let found = (ecosystem(name).dependencies)(&Manifest { name, text, shared }).unwrap();
    let show = |dependency: &Dependency| {
        let line = text[..dependency.offset].matches('\n').count() + 1;
        format!("{} {} @{line}", dependency.name, dependency.requirement.as_deref().unwrap_or("?"))
    };
    found.iter().map(show).collect()
}

#[test]
fn cargo_follows_renames_targets_and_the_workspace() {
    let member = "[dependencies]\nmcp = { workspace = true }\n[target.'cfg(unix)'.dependencies.a]\nversion = \"1\"\n";
    let root = "[workspace.dependencies]\nmcp = { package = \"rmcp\", version = \"0.8\" }\n";
    assert_eq!(read("Cargo.toml", member, &[root]), ["rmcp 0.8 @2", "a 1 @3"]);
    assert!(read("Cargo.toml", root, &[]).is_empty());
}

#[test]
fn nuget_follows_central_versions_and_properties() {
    let project = "<Project>\n<!-- <PackageReference Include=\"Old\" /> -->\n<PackageReference Include=\"A\" />\n\
                   <PackageReference Version='2.0' Include='B'/>\n<PackageReference Include=\"C\">\n<Version>3</Version></PackageReference></Project>";
    let central = "<Project><McpVersion>0.4.0-preview.1</McpVersion>\
                   <PackageVersion Include=\"A\" Version=\"$(McpVersion)\" /></Project>";
    assert_eq!(read("a.csproj", project, &[central]), ["A 0.4.0-preview.1 @3", "B 2.0 @4", "C 3 @5"]);
    assert_eq!(read("app.cs", "#:package A@1.1.0\n// #:package B@1\n", &[]), ["A 1.1.0 @1"]);
}

#[test]
fn maven_follows_properties_and_a_parents_bill_of_materials() {
    let child =
        "<dependencies>\n<dependency><groupId>g</groupId><artifactId>mcp</artifactId></dependency></dependencies>";
    let parent = "<project xmlns=\"http://maven.apache.org/POM/4.0.0\"><properties><mcp.version>0.17.0</mcp.version></properties>\
                  <dependency><groupId>g</groupId><artifactId>mcp-bom</artifactId><version>${mcp.version}</version></dependency></project>";
    assert_eq!(read("pom.xml", child, &[parent]), ["g:mcp 0.17.0 @2"]);
    assert_eq!(read("pom.xml", child, &[]), ["g:mcp ? @2"]);
}

#[test]
fn an_exclusion_is_not_the_dependency_and_broken_xml_is_refused() {
    let pom = "<dependency>&oslash;<exclusions><exclusion><groupId>x</groupId><artifactId>y</artifactId></exclusion></exclusions>\
               <groupId>g</groupId><artifactId>mcp</artifactId><version><![CDATA[1.0]]></version></dependency>";
    assert_eq!(read("pom.xml", pom, &[]), ["g:mcp 1.0 @1"]);
    assert!(
        (ecosystem("pom.xml").dependencies)(&Manifest { name: "pom.xml", text: "<a><b></a>", shared: &[] }).is_err()
    );
}

#[test]
fn gradle_reads_each_notation() {
    let script = "val one = \"1.0\"\nextra[\"three\"] = \"3.0\"\napi(\"g:a:$one\")\napi group: 'g', name: 'b', version: \"${two}\"\n\
                  /*\napi(\"g:gone:1\")\n*/\nmavenBom(\"h:x-bom:${property(\"three\")}\")\napi(\"h:c\") // \"g:no:1\"\n";
    assert_eq!(
        read("build.gradle.kts", script, &["two=2.0\n"]),
        ["g:a 1.0 @3", "g:b 2.0 @4", "h:x-bom 3.0 @8", "h:c 3.0 @9"]
    );
    let catalog =
        "[versions]\nmcp = \"0.8\"\n[libraries]\nmcp = { module = \"g:a\", version.ref = \"mcp\" }\nb = \"g:b:2\"\n";
    assert_eq!(read("libs.versions.toml", catalog, &[]), ["g:a 0.8 @4", "g:b 2 @5"]);
}

#[test]
fn ruby_php_and_swift_manifests() {
    let gemfile = "# gem 'old'\ngem \"mcp\", \">= 0.4\", '< 2', require: \"mcp/x\"\ngem 'b', github: 'x/y'\n";
    assert_eq!(read("Gemfile", gemfile, &[]), ["mcp >= 0.4, < 2 @2", "b ? @3"]);
    assert_eq!(read("a.gemspec", "  spec.add_dependency(\"mcp\", \"~> 1.0\")\n", &[]), ["mcp ~> 1.0 @1"]);
    assert_eq!(read("composer.json", "{\"require\": {\n\"mcp/sdk\": \"^0.3\"}}", &[]), ["mcp/sdk ^0.3 @2"]);
    let package = ".package(\n  url: \"https://github.com/O/swift-sdk.git\",\n  from: \"0.10.0\"),\n\
                   .package(url: \"git@github.com:o/b\", branch: \"main\"),\n.macOS(\"13.0\")\n";
    assert_eq!(read("Package.swift", package, &[]), ["o/swift-sdk 0.10.0 @2", "o/b ? @4"]);
    let xcode = "repositoryURL = \"https://h/o/a\";\nrequirement = {\nminimumVersion = 0.9.0;\n};\n";
    assert_eq!(read("project.pbxproj", xcode, &[]), ["o/a 0.9.0 @1"]);
}

#[test]
fn lock_files_give_the_installed_version() {
    for (manifest, name, lock) in [
        (
            "Cargo.toml",
            "a",
            "[[package]]\nname = \"ab\"\nversion = \"9\"\n[[package]]\nname = \"a\"\nversion = \"1.2\"\n",
        ),
        ("a.csproj", "A", r#"{"dependencies": {"net9.0": {"A": {"resolved": "1.2"}}}}"#),
        ("pom.xml", "g:a", "g:ab:9=runtime\ng:a:1.2=runtime\n"),
        ("Gemfile", "a", "    b (9)\n      a (>= 1)\n    a (1.2)\n"),
        ("composer.json", "a", r#"{"packages": [{"name": "a", "version": "1.2"}]}"#),
        ("Package.swift", "o/a", r#"{"pins": [{"location": "https://h/o/a.git", "state": {"version": "1.2"}}]}"#),
    ] {
        assert_eq!((ecosystem(manifest).locked)(lock, name), ["1.2"], "{manifest}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn offsets_stay_inside_any_text(
        text in "(<PackageReference |<dependency>|</dependency>|Include|gem |group|#:package |\\$\\{property\\(|[<>/=\"':$é \n]|://|1){0,24}",
    ) {
        for name in ["a.csproj", "a.cs", "pom.xml", "build.gradle", "Gemfile", "Package.swift"] {
            let found = (ecosystem(name).dependencies)(&Manifest { name, text: &text, shared: &[] }).unwrap_or_default();
            prop_assert!(found.iter().all(|dependency| text.is_char_boundary(dependency.offset)));
        }
    }
}
