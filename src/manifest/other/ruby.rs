//! `Gemfile`, `*.gemspec` and `Gemfile.lock`.

use super::{Dependency, Ecosystem, code_lines, is_version, quoted};

pub(super) const RUBYGEMS: Ecosystem = Ecosystem {
    name: "rubygems",
    is_manifest: |name| name == "Gemfile" || name.ends_with(".gemspec"),
    shared_files: &[],
    dependencies: |manifest| Ok(code_lines(manifest.text).filter_map(dependency).collect()),
    lock_files: &["Gemfile.lock"],
    locked,
};

fn dependency((offset, line): (usize, &str)) -> Option<Dependency> {
    let call = line.split([' ', '(']).next()?;
    if call != "gem" && !call.ends_with("_dependency") {
        return None;
    }
    let strings = quoted(line);
    let (name, rest) = strings.split_first()?;
    let ranges: Vec<&str> = rest.iter().copied().take_while(|string| is_version(string)).collect();
    let requirement = (!ranges.is_empty()).then(|| ranges.join(", "));
    Some(Dependency { name: (*name).to_owned(), requirement, offset })
}

/// An installed gem is indented by four spaces; what it asks for, by six.
fn locked(text: &str, name: &str) -> Vec<String> {
    let start = format!("    {name} (");
    let version = |line: &str| Some(line.strip_prefix(&start)?.strip_suffix(')')?.to_owned());
    text.lines().filter_map(version).collect()
}
