//! The look-ups that project files in XML need.

use roxmltree::{Document, Error, Node, ParsingOptions};

pub(super) fn parse(text: &str) -> Result<Document<'_>, Error> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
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
