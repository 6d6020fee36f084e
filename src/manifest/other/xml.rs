//! The look-ups that project files in XML need.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use roxmltree::{Document, Node, ParsingOptions};

static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new("&([A-Za-z][A-Za-z0-9]*);").expect("it is valid"));

/// Maven also accepts the entities of HTML, as in an author's `&oslash;`. This makes them plain text of the same length.
pub(super) fn without_html_entities(text: &str) -> String {
    let plain = |entity: &Captures<'_>| match &entity[1] {
        "amp" | "apos" | "gt" | "lt" | "quot" => entity[0].to_owned(),
        name => format!("_{name};"),
    };
    ENTITY.replace_all(text, plain).into_owned()
}

/// The first text has to be valid. Of the others, those that are not XML are left out.
pub(super) fn parse<'t>(texts: impl Iterator<Item = &'t str>) -> Result<Vec<Document<'t>>, String> {
    let options = || ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let mut parsed = texts.map(|text| Document::parse_with_options(text, options()));
    let first = parsed.next().transpose().map_err(|error| error.to_string())?;
    Ok(first.into_iter().chain(parsed.flatten()).collect())
}

/// Every element called `name`, at any depth and in any namespace.
pub(super) fn elements<'d>(document: &'d Document<'d>, name: &'d str) -> impl Iterator<Item = Node<'d, 'd>> {
    document.descendants().filter(move |node| node.has_tag_name(name))
}

/// An attribute, or else a child element's text: project files allow either.
pub(super) fn value<'d>(element: Node<'d, 'd>, name: &str) -> Option<&'d str> {
    let attribute = element.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name));
    let child = || element.children().find(|child| child.has_tag_name(name))?.text();
    attribute.map(|attribute| attribute.value()).or_else(child).map(str::trim)
}

/// The text of the first element called `name` in any of the documents, which is how both formats define a variable.
pub(super) fn property(documents: &[Document<'_>], name: &str) -> Option<String> {
    let element = documents.iter().find_map(|document| elements(document, name).next())?;
    Some(element.text()?.trim().to_owned())
}
