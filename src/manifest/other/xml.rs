//! Just enough XML to read dependency elements from project files.

/// An element, found by name at any depth. Elements of the same name are assumed not to nest.
pub(super) struct Element<'a> {
    pub(super) offset: usize,
    attributes: &'a str,
    pub(super) body: &'a str,
}

impl<'a> Element<'a> {
    /// An attribute, or else a child element's text: project files allow either.
    pub(super) fn get(&self, name: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        while let Some((key, tail)) = rest.split_once('=') {
            let tail = tail.trim_start();
            let (value, tail) = tail.get(1..)?.split_once(tail.get(..1)?)?;
            if key.trim().eq_ignore_ascii_case(name) {
                return Some(value);
            }
            rest = tail;
        }
        text_of(self.body, name)
    }
}

/// The text of the first element called `name`.
pub(super) fn text_of<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    elements(text, name).first().map(|element| element.body.trim())
}

/// Every element called `name` that is not commented out.
pub(super) fn elements<'a>(text: &'a str, name: &str) -> Vec<Element<'a>> {
    let close = format!("</{name}>");
    let mut found = Vec::new();
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        let offset = text.len() - tag.len() - 1;
        let end = if tag.starts_with("!--") { "-->" } else { ">" };
        let Some((head, tail)) = tag.split_once(end) else { break };
        rest = tail;
        let ends_name = |after: &&str| after.is_empty() || after.starts_with([' ', '\t', '\n', '/']);
        if let Some(attributes) = head.strip_prefix(name).filter(ends_name) {
            let mut body = "";
            if !attributes.ends_with('/') {
                (body, rest) = tail.split_once(&close).unwrap_or_default();
            }
            found.push(Element { offset, attributes, body });
        }
    }
    found
}
