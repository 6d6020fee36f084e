//! Maven and Gradle builds. A package is named `group:artifact`.

use roxmltree::{Document, Node};
use serde_json::Value;

use super::{Dependency, Ecosystem, Manifest, code_lines, quoted, xml};

pub(super) const MAVEN: Ecosystem = Ecosystem {
    name: "maven",
    is_manifest: |name| matches!(name, "pom.xml" | "build.gradle" | "build.gradle.kts" | "libs.versions.toml"),
    shared_files: &["pom.xml", "gradle.properties", "build.gradle", "build.gradle.kts"],
    dependencies,
    lock_files: &["gradle.lockfile"],
    locked,
};

fn dependencies(manifest: &Manifest<'_>) -> Result<Vec<Dependency>, String> {
    match manifest.name {
        "libs.versions.toml" => catalog(manifest.text),
        "pom.xml" => {
            let texts: Vec<String> = manifest.texts().map(xml::without_html_entities).collect();
            let documents = xml::parse(texts.iter().map(String::as_str))?;
            let inherited: Vec<Dependency> = documents.iter().flat_map(pom).collect();
            Ok(with_versions(pom(&documents[0]), &inherited, |name| xml::property(&documents, name)))
        }
        _ => {
            let inherited: Vec<Dependency> = manifest.texts().flat_map(gradle).collect();
            let variable = |name: &str| manifest.texts().find_map(|text| assigned(text, name));
            Ok(with_versions(gradle(manifest.text), &inherited, variable))
        }
    }
}

/// Fills in each version that is inherited, or written as `${name}` or `$name`.
fn with_versions(
    mut found: Vec<Dependency>,
    inherited: &[Dependency],
    variable: impl Fn(&str) -> Option<String>,
) -> Vec<Dependency> {
    for dependency in &mut found {
        let version = dependency.requirement.as_deref().or_else(|| managed(&dependency.name, inherited));
        dependency.requirement = match version.and_then(|version| version.strip_prefix('$')) {
            Some(name) => variable(name.trim_matches(['{', '}'])),
            None => version.map(str::to_owned),
        };
    }
    found
}

/// The version that a parent, or a bill of materials of the same group, gives a package.
fn managed<'a>(name: &str, declared: &'a [Dependency]) -> Option<&'a str> {
    let group = name.split_inclusive(':').next()?;
    let manages = |other: &str| other == name || (other.starts_with(group) && other.ends_with("-bom"));
    declared.iter().filter(|other| manages(&other.name)).find_map(|other| other.requirement.as_deref())
}

/// The value that a Gradle script or properties file gives a variable.
fn assigned(text: &str, variable: &str) -> Option<String> {
    code_lines(text).find_map(|(_, line)| {
        let (left, right) = line.split_once(['=', ','])?;
        let name = left.trim_end_matches([' ', '"', '\'', ']']).rsplit([' ', '"', '\'']).next()?;
        let value = quoted(right).first().copied().unwrap_or(right.trim());
        (name == variable).then(|| value.to_owned())
    })
}

fn pom(document: &Document<'_>) -> Vec<Dependency> {
    let dependency = |element: Node<'_, '_>| {
        let name = format!("{}:{}", xml::value(element, "groupId")?, xml::value(element, "artifactId")?);
        let requirement = xml::value(element, "version").map(str::to_owned);
        Some(Dependency { name, requirement, offset: element.range().start })
    };
    xml::elements(document, "dependency").filter_map(dependency).collect()
}

fn gradle(text: &str) -> Vec<Dependency> {
    let dependency = |(offset, line): (usize, &str)| {
        let strings = quoted(line);
        match strings.as_slice() {
            _ if line.starts_with("exclude") => None,
            [_, _, ..] if line.contains("group") => coordinates(&strings.join(":"), offset),
            // The quotes of `"a:b:${property("name")}"` pair up around the name.
            [start, ..] if start.ends_with("${property(") => {
                let variable = line.split_once("property(")?.1.split(['"', '\'']).nth(1)?;
                coordinates(&start.replace("{property(", variable), offset)
            }
            _ => coordinates(strings.first()?, offset),
        }
    };
    code_lines(text).filter_map(dependency).collect()
}

fn coordinates(text: &str, offset: usize) -> Option<Dependency> {
    let mut parts = text.split(':');
    let name = format!("{}:{}", parts.next()?, parts.next()?);
    Some(Dependency { name, requirement: parts.next().map(str::to_owned), offset })
}

/// A Gradle version catalog.
fn catalog(text: &str) -> Result<Vec<Dependency>, String> {
    let root: Value = toml_edit::de::from_str(text).map_err(|error| error.message().to_owned())?;
    let library = |(alias, entry): (&String, &Value)| {
        let split = || Some(format!("{}:{}", entry["group"].as_str()?, entry["name"].as_str()?));
        let module = entry.as_str().or(entry["module"].as_str()).map(str::to_owned).or_else(split)?;
        let lines = code_lines(text).filter(|(_, line)| line.split([' ', '=']).next() == Some(alias));
        let mut dependency = coordinates(&module, lines.last().map_or(0, |(offset, _)| offset))?;
        let version = entry["version"]["ref"].as_str().map_or(&entry["version"], |name| &root["versions"][name]);
        dependency.requirement = dependency.requirement.or(version.as_str().map(str::to_owned));
        Some(dependency)
    };
    Ok(root["libraries"].as_object().into_iter().flatten().filter_map(library).collect())
}

fn locked(text: &str, name: &str) -> Vec<String> {
    let version = |line: &str| Some(line.strip_prefix(name)?.strip_prefix(':')?.split('=').next()?.to_owned());
    text.lines().filter_map(version).collect()
}
