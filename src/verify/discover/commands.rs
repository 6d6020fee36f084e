//! The commands that may start a package's server, from its manifest and then from its source.

use serde_json::Value;

use super::Hints;
use crate::patch::{Ecosystem, Package};
use crate::protocol::json::members;
use crate::workspace::{File, Workspace, paths};

/// Each is a run of the project's code, so only the likeliest are tried.
const MOST_COMMANDS: usize = 3;

/// The words of each command, to run in the package's folder. The likeliest is first.
pub(in crate::verify) fn commands(workspace: &Workspace, package: &Package, sources: &[&File]) -> Vec<Vec<String>> {
    let reader = Reader { workspace, folder: &package.path, sources };
    let mut found = match (package.ecosystem, workspace.file(&package.path)) {
        (Ecosystem::Pypi, Some(script)) => vec![words(["python", script.name()])],
        (_, Some(_)) => Vec::new(),
        (Ecosystem::Npm, None) => reader.node(),
        (Ecosystem::Pypi, None) => reader.python(),
        (Ecosystem::Go, None) => reader.go(),
        _ => Vec::new(),
    };
    let mut seen = std::collections::BTreeSet::new();
    found.retain(|command| seen.insert(command.clone()));
    found.truncate(MOST_COMMANDS);
    found
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

/// Of several programs, those that are named like a server. The others may do anything, and are not run.
fn likeliest<T>(mut programs: Vec<(String, T)>) -> Vec<T> {
    let rank = |name: &str| ["mcp", "serve"].iter().filter(|word| name.to_lowercase().contains(**word)).count();
    if programs.len() > 1 {
        programs.retain(|(name, _)| rank(name) > 0);
        programs.sort_by_key(|(name, _)| (std::cmp::Reverse(rank(name)), name.len()));
    }
    programs.into_iter().map(|(_, program)| program).collect()
}

struct Reader<'a> {
    workspace: &'a Workspace,
    folder: &'a str,
    sources: &'a [&'a File],
}

impl Reader<'_> {
    fn text(&self, name: &str) -> String {
        self.workspace.peek(&paths::join(self.folder, name)).unwrap_or_default()
    }

    /// The files that connect a server to a transport, from the package's folder. The nearest is first.
    fn entry_points(&self) -> Vec<String> {
        let serving = self.sources.iter().filter(|file| Hints::serves(file.text().unwrap_or_default()));
        let mut found: Vec<_> = serving.map(|file| paths::relative(self.folder, file.path())).collect();
        found.sort_by_key(|path| path.matches('/').count());
        found
    }

    fn node(&self) -> Vec<Vec<String>> {
        let manifest: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let named = members(&manifest["bin"]).filter_map(|(name, file)| Some((name.to_owned(), file.as_str()?)));
        let bins = manifest["bin"].as_str().into_iter().chain(likeliest(named.collect()));
        let mut found: Vec<_> = bins.map(|file| self.run_file(file, &manifest)).collect();
        if manifest["scripts"]["start"].is_string() {
            // The dashes hand any further word to the script.
            found.push(words(["npm", "run", "--silent", "start", "--"]));
        }
        let entry_points = self.entry_points();
        if !entry_points.is_empty() {
            let files = manifest["main"].as_str().into_iter().chain(entry_points.iter().map(String::as_str));
            found.extend(files.map(|file| self.run_file(file, &manifest)));
        }
        found
    }

    fn run_file(&self, file: &str, manifest: &Value) -> Vec<String> {
        let file = paths::join("", file);
        let Some((stem, ending)) = file.rsplit_once('.').filter(|(_, ending)| ending.ends_with("ts")) else {
            return words(["node", &file]);
        };
        let settings: Value =
            jsonc_parser::parse_to_serde_value(&self.text("tsconfig.json"), &Default::default()).unwrap_or_default();
        let option = |name: &str| settings["compilerOptions"][name].as_str();
        let built = format!("{stem}.{}", ending.replace("ts", "js"));
        if let Some(output) = option("outDir") {
            let source_root = option("rootDir").unwrap_or(if file.starts_with("src/") { "src" } else { "" });
            return words(["node", &paths::join(output, &paths::relative(&paths::join("", source_root), &built))]);
        }
        if ["dependencies", "devDependencies"].iter().any(|section| !manifest[section]["tsx"].is_null()) {
            return words(["tsx", &file]);
        }
        if ["bun.lock", "bun.lockb"].iter().any(|lock| self.workspace.exists(&paths::join(self.folder, lock))) {
            return words(["bun", &file]);
        }
        words(["node", if manifest["scripts"]["build"].is_string() { &built } else { &file }])
    }

    fn python(&self) -> Vec<Vec<String>> {
        let pyproject: Value = toml_edit::de::from_str(&self.text("pyproject.toml")).unwrap_or_default();
        let scripts = members(&pyproject["project"]["scripts"]).chain(members(&pyproject["tool"]["poetry"]["scripts"]));
        let mut found = likeliest(scripts.map(|(name, _)| (name.to_owned(), words([name]))).collect());
        let mains = self.sources.iter().filter(|file| file.name() == "__main__.py");
        let mains = mains.map(|file| paths::relative(self.folder, file.path())).map(|path| (path.clone(), path));
        for file in likeliest(mains.collect()).into_iter().chain(self.entry_points()) {
            // A file of a package may import its neighbours, which works only when it runs as a module.
            let marker = paths::join(self.folder, &paths::join(paths::parent(&file), "__init__.py"));
            if file.contains('/') && self.workspace.exists(&marker) {
                let module = file.trim_start_matches("src/").trim_end_matches(".py").trim_end_matches("/__main__");
                found.push(words(["python", "-m", &module.replace('/', ".")]));
            }
            found.push(words(["python", &file]));
        }
        found
    }

    fn go(&self) -> Vec<Vec<String>> {
        let mains = self.sources.iter().filter(|file| file.contains("package main") && file.contains("func main("));
        let program = |file: &&File| {
            let folder = paths::relative(self.folder, file.folder());
            let path = if folder.is_empty() { ".".to_owned() } else { format!("./{folder}") };
            let is_plainly_it = folder.is_empty() || Hints::serves(file.text().unwrap_or_default());
            (if is_plainly_it { format!("mcp server {folder}") } else { folder }, words(["go", "run", &path]))
        };
        likeliest(mains.map(program).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(ecosystem: Ecosystem, files: &[(&str, &str)]) -> Vec<String> {
        let (_folder, workspace) = Workspace::of(files);
        let package = Package::new("", ecosystem, "sdk");
        let sources = super::super::sources(&workspace, &package);
        commands(&workspace, &package, &sources).iter().map(|words| words.join(" ")).collect()
    }

    const SERVES: &str = "new StdioServerTransport()";

    #[test]
    fn a_node_package_is_started_by_its_manifest_or_else_its_source() {
        let manifest = r#"{"bin":{"drop-tables":"drop.js","shop-mcp":"./dist/cli.js"},"scripts":{"start":"x"}}"#;
        let expected = ["node dist/cli.js", "npm run --silent start --"];
        assert_eq!(found(Ecosystem::Npm, &[("package.json", manifest)]), expected);

        let settings = r#"{"compilerOptions":{"outDir":"./build"}}"#;
        let files =
            [("package.json", "{}"), ("tsconfig.json", settings), ("src/main.ts", SERVES), ("test/a.js", SERVES)];
        assert_eq!(found(Ecosystem::Npm, &files), ["node build/main.js"]);
    }

    #[test]
    fn a_library_has_no_command() {
        assert!(
            found(Ecosystem::Npm, &[("package.json", r#"{"main":"a.js"}"#), ("a.js", "new McpServer()")]).is_empty()
        );
    }

    #[test]
    fn a_python_package_is_started_by_its_script_its_module_or_its_file() {
        let files = [
            ("pyproject.toml", "[project.scripts]\nshop = 'shop:main'"),
            ("src/shop/__init__.py", ""),
            ("src/shop/__main__.py", ""),
        ];
        assert_eq!(found(Ecosystem::Pypi, &files)[..2], ["shop", "python -m shop"]);
        let files = [("requirements.txt", ""), ("util.py", ""), ("app.py", "app = FastMCP()\napp.run()")];
        assert_eq!(found(Ecosystem::Pypi, &files), ["python app.py"]);
    }

    #[test]
    fn of_several_go_programs_only_the_server_is_run() {
        let main = "package main\nfunc main() {}";
        let files = [("go.mod", ""), ("cmd/wipe/main.go", main), ("cmd/shop-mcp/main.go", main)];
        assert_eq!(found(Ecosystem::Go, &files), ["go run ./cmd/shop-mcp"]);
    }
}
