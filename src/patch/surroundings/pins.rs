//! Finds the versions of a runtime that one file asks for, and tells whether each can simply be raised.

use std::ops::Range;

use regex::{Captures, Regex};

use super::Runtime;
use crate::edit::lines;
use crate::workspace::File;

/// The variants of the official images that exist for every current release.
const LASTING_VARIANTS: [&str; 6] = ["", "-alpine", "-slim", "-bookworm", "-slim-bookworm", "-bookworm-slim"];
const VERSION: &str = r"[0-9]+(?:\.[0-9]+)*";

pub(super) struct Pin<'f> {
    pub(super) version: &'f str,
    pub(super) range: Range<usize>,
    /// Why raising it takes a person.
    pub(super) obstacle: Option<&'static str>,
    /// YAML would read a bare `3.10` as the number 3.1.
    is_bare_yaml: bool,
}

impl Pin<'_> {
    /// A pin of `1.25` gets the newest 1.25 release, so only as many numbers count as it has.
    pub(super) fn is_below(&self, floor: &str) -> bool {
        let (own, mut floor) = (numbers(self.version), numbers(floor));
        floor.truncate(own.len());
        own < floor
    }

    /// The floor, with no more numbers than the pin has.
    pub(super) fn raised_to(&self, floor: &str) -> String {
        let raised = floor.split('.').take(numbers(self.version).len()).collect::<Vec<_>>().join(".");
        let loses_a_zero = raised.matches('.').count() == 1 && raised.ends_with('0');
        if self.is_bare_yaml && loses_a_zero { format!("\"{raised}\"") } else { raised }
    }
}

fn numbers(version: &str) -> Vec<u64> {
    version.split('.').filter_map(|number| number.parse().ok()).collect()
}

pub(super) fn find<'f>(file: &'f File, runtime: &Runtime) -> Vec<Pin<'f>> {
    let text = file.text().unwrap_or_default();
    let mut pins = Vec::new();
    if runtime.version_files.iter().any(|name| name == file.name()) {
        pins = in_setting(file, 0..lines::line_end(text, 0));
    } else if let Some(pattern) = runtime.pattern.get_or_init(|| pattern(runtime)) {
        for found in pattern.captures_iter(text) {
            let start = found.get_match().start();
            let before = &text[lines::line_start(text, start)..start];
            // `redis-node:10` is another image.
            let is_part_of_a_name = found.name("tag").is_some() && before.ends_with(['-', '.']);
            if !before.contains('#') && !is_part_of_a_name {
                pins.extend(in_match(file, &found));
            }
        }
    }
    pins.retain(|pin| numbers(pin.version) >= runtime.oldest);
    pins
}

fn pattern(runtime: &Runtime) -> Option<Regex> {
    let (images, words) = (runtime.images.join("|"), runtime.words.join("|"));
    let image = format!(r#"\b(?:{images}):(?<tag>{VERSION})(?<variant>[!#-&(-~]*)"#);
    let setting =
        format!(r"\b(?<variable>(?i:(?:{words})[-_]?versions?))[ \t]*[:=]|^[ \t]*(?:{words})(?:[ \t]*[:=]|[ \t])");
    let values = format!(r#"(?:(?:[\["', \tv]|\n[ \t]*- )*{VERSION}(?:\.x)?)+"#);
    Regex::new(&format!(r"(?m-u){image}|(?:{setting})(?<values>{values})")).ok()
}

fn in_match<'f>(file: &'f File, found: &Captures<'f>) -> Vec<Pin<'f>> {
    if let Some(tag) = found.name("tag") {
        let is_official = !found[0].contains('/') && !found[0].starts_with("go-");
        let obstacle = variant_obstacle(&found["variant"])
            .or((!is_official).then_some("this image may not have the same tag for that release"));
        return vec![Pin { version: tag.as_str(), range: tag.range(), obstacle, is_bare_yaml: false }];
    }
    let mut pins = found.name("values").map(|values| in_setting(file, values.range())).unwrap_or_default();
    if let Some(obstacle) = found.name("variable").and_then(|name| variable_obstacle(file, name.as_str())) {
        pins.iter_mut().for_each(|pin| pin.obstacle = Some(obstacle));
    }
    pins
}

/// The versions in the value of a setting, which is one version or a list.
fn in_setting(file: &File, value: Range<usize>) -> Vec<Pin<'_>> {
    let text = file.text().unwrap_or_default();
    let is_yaml = file.name().ends_with(".yml") || file.name().ends_with(".yaml");
    let (mut pins, mut start) = (Vec::new(), value.start);
    for word in text[value].split(['[', '"', '\'', ',', ' ', '\t', '\n', 'v']) {
        let version = word.trim_end_matches(".x");
        let range = start..start + version.len();
        start += word.len() + 1;
        if version.is_empty() || !version.split('.').all(|number| number.parse::<u64>().is_ok()) {
            continue;
        }
        let after = &text[range.end..lines::line_end(text, range.end)];
        let is_bare_yaml = is_yaml && text[..range.start].ends_with(' ') && !after.starts_with('.');
        let variant = after.trim_start_matches(".x").split([' ', '\t', '"', '\'', ',', ']']).next().unwrap_or_default();
        pins.push(Pin { version, range, obstacle: variant_obstacle(variant), is_bare_yaml });
    }
    if pins.len() > 1 {
        pins.iter_mut().for_each(|pin| pin.obstacle = Some("it is one of a list, from which you may rather drop it"));
    }
    pins
}

fn variant_obstacle(variant: &str) -> Option<&'static str> {
    if variant.contains('@') {
        return Some("the digest has to change with it");
    }
    (!LASTING_VARIANTS.contains(&variant)).then_some("this variant of the image may not exist for that release")
}

/// A variable such as `GO_VERSION` is as easy to raise as the places that use it.
fn variable_obstacle(file: &File, name: &str) -> Option<&'static str> {
    let text = file.text().unwrap_or_default();
    for reference in [format!(":${{{name}}}"), format!(":${name}")] {
        for (at, _) in text.match_indices(&reference) {
            let variant = text[at + reference.len()..].split(char::is_whitespace).next().unwrap_or_default();
            if let Some(obstacle) = variant_obstacle(variant) {
                return Some(obstacle);
            }
        }
    }
    let mut uses = text.lines().filter(|line| line.contains(name));
    uses.any(|line| line.contains("://")).then_some("it is part of an address, and a checksum may go with it")
}
