//! URIs and templates that clients cannot parse.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "resource-uris-valid",
    title: "Resource URIs and templates are well-formed",
    spec: "server/resources#custom-uri-schemes",
    expected: "Each listed URI follows RFC 3986, and each template RFC 6570.",
    remediation: "Give the URI a scheme, and percent-encode spaces and other characters that a URI cannot hold.",
    details: "Clients parse and normalize URIs, so a malformed one may come back changed or not at all.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let (resources, templates) = (seen.items(List::Resources)?, seen.items(List::Templates)?);
    if resources.is_empty() && templates.is_empty() {
        return Err(Unjudged::NotApplicable("the server lists no resources"));
    }
    let uris = resources.iter().filter_map(|resource| resource["uri"].as_str()).filter(|uri| !is_uri(uri));
    let templates =
        templates.iter().filter_map(|template| template["uriTemplate"].as_str()).filter(|t| !is_template(t));
    let uris = uris.map(|uri| Fault::new(format!("{} is not a URI", quoted(uri))));
    Ok(uris
        .chain(templates.map(|template| Fault::new(format!("{} is not a URI template", quoted(template)))))
        .collect())
}

fn is_uri(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) && text.is_ascii() && is_literal(text)
}

fn is_literal(text: &str) -> bool {
    let is_escape = |rest: &str| rest.get(..2).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
    !text.contains(|c: char| c.is_control() || " \"<>\\^`{|}".contains(c)) && text.split('%').skip(1).all(is_escape)
}

fn is_template(text: &str) -> bool {
    let is_variable = |variable: &str| {
        let (name, length) =
            variable.strip_suffix('*').map_or(variable.split_once(':').unwrap_or((variable, "1")), |n| (n, "1"));
        !name.is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.%".contains(c))
            && length.parse().is_ok_and(|length: u16| (1..10_000).contains(&length))
    };
    let is_expression =
        |text: &str| text.strip_prefix(['+', '#', '.', '/', ';', '?', '&']).unwrap_or(text).split(',').all(is_variable);
    let mut parts = text.split('{');
    parts.next().is_some_and(is_literal)
        && parts
            .all(|part| part.split_once('}').is_some_and(|(inside, after)| is_expression(inside) && is_literal(after)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uris_and_templates_follow_their_grammars() {
        assert!(["file:///a%20b", "urn:x:y", "db://[::1]/t?q=1#f"].into_iter().all(is_uri));
        assert!(!["notes", "/a/b", "file:///a b", "x://100%", "x://é"].into_iter().any(is_uri));
        assert!(["x://{a}/{+b}{?c,d}", "x://{path*}", "{scheme}://{id:3}"].into_iter().all(is_template));
        assert!(!["x://{a", "x://a}", "x://{}", "x://{a b}", "x://{a:path}"].into_iter().any(is_template));
    }
}
