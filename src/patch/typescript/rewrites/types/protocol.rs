//! The fields of the protocol's types, as the new SDK declares them.

use crate::lang::typescript::Node;

/// A field is `name`, or `name:Type` and `name:Type[]` when its type is listed too. `*` allows any other.
const RECORDS: [(&str, &str); 29] = [
    ("TextContent", "type text annotations _meta"),
    ("ImageContent", "type data mimeType annotations _meta"),
    ("AudioContent", "type data mimeType annotations _meta"),
    ("EmbeddedResource", "type resource:Contents annotations _meta"),
    ("ResourceLink", "type uri name title description mimeType size icons annotations _meta"),
    ("TextResourceContents", "uri text mimeType _meta"),
    ("BlobResourceContents", "uri blob mimeType _meta"),
    ("ResourceContents", "uri mimeType _meta"),
    ("Resource", "uri name title description mimeType size icons annotations _meta"),
    ("ResourceMetadata", "title description mimeType size icons annotations _meta"),
    ("ResourceTemplate", "uriTemplate name title description mimeType icons annotations _meta"),
    ("Prompt", "name title description arguments:PromptArgument[] icons _meta"),
    ("PromptArgument", "name description required"),
    ("PromptMessage", "role content:ContentBlock"),
    ("Tool", "name title description inputSchema outputSchema annotations:ToolAnnotations execution icons _meta"),
    ("ToolAnnotations", "title readOnlyHint destructiveHint idempotentHint openWorldHint"),
    ("Implementation", "name version title description websiteUrl icons"),
    ("CallToolResult", "* content:ContentBlock[]"),
    ("ReadResourceResult", "* contents:Contents[]"),
    ("GetPromptResult", "* messages:PromptMessage[]"),
    ("ListToolsResult", "* tools:Tool[]"),
    ("ListPromptsResult", "* prompts:Prompt[]"),
    ("ListResourcesResult", "* resources:Resource[]"),
    ("ListResourceTemplatesResult", "* resourceTemplates:ResourceTemplate[]"),
    ("ServerCapabilities", "tools:Listed prompts:Listed resources:Watched logging completions experimental"),
    ("ClientCapabilities", "roots:Listed sampling elicitation experimental"),
    ("Listed", "listChanged"),
    ("Watched", "listChanged subscribe"),
    ("LoggingMessageNotificationParams", "level logger data _meta"),
];

const UNIONS: [(&str, &str); 2] = [
    ("ContentBlock", "TextContent ImageContent AudioContent EmbeddedResource ResourceLink"),
    ("Contents", "TextResourceContents BlobResourceContents"),
];

/// A client's methods, and the types that they return.
pub(crate) const CLIENT_RESULTS: [(&str, &str); 6] = [
    ("getPrompt", "GetPromptResult"),
    ("listPrompts", "ListPromptsResult"),
    ("listResourceTemplates", "ListResourceTemplatesResult"),
    ("listResources", "ListResourcesResult"),
    ("listTools", "ListToolsResult"),
    ("readResource", "ReadResourceResult"),
];

/// A listed type, or a list of one, by its name.
#[derive(Clone, Copy)]
pub(crate) struct Shape<'n>(pub(crate) &'n str);

impl<'n> Shape<'n> {
    /// The SDK's type that a path such as `ReadResourceResult().contents[]` starts from, and the one that it ends on.
    pub(crate) fn along(path: &'n str) -> Option<(&'n str, Self)> {
        let (root, steps) = path.split_once("()")?;
        Some((root, Self(root).follow(steps)?))
    }

    /// The type that a path such as `Client().readResource().contents[]` ends on.
    pub(crate) fn from_client(path: &str) -> Option<Self> {
        let (method, steps) = path.strip_prefix("Client().")?.split_once("()")?;
        Self(CLIENT_RESULTS.iter().find(|(known, _)| *known == method)?.1).follow(steps)
    }

    fn follow(self, steps: &str) -> Option<Self> {
        let step = |shape: Self, step: &str| match step.strip_suffix("[]") {
            Some(field) => shape.field(field)?.0.strip_suffix("[]").map(Self),
            None => shape.field(step),
        };
        steps.split('.').filter(|item| !item.is_empty()).try_fold(self, step)
    }

    /// The fields of each record that this may be. There are none for a list, or a type that is not listed.
    fn variants(self) -> impl Iterator<Item = &'static str> {
        let names = UNIONS.iter().find(|(name, _)| *name == self.0).map_or(self.0, |(_, variants)| variants);
        RECORDS.iter().filter(move |(name, _)| names.split(' ').any(|item| item == *name)).map(|(_, fields)| *fields)
    }

    fn field(self, name: &str) -> Option<Self> {
        let mut typed = self.variants().flat_map(|fields| fields.split(' ')).filter_map(|item| item.split_once(':'));
        typed.find(|(key, _)| *key == name).map(|(_, shape)| Self(shape))
    }

    /// Whether this object literal has a field that the type does not allow.
    pub(crate) fn refuses(self, object: Node<'_>) -> bool {
        let entries = || object.children().filter(|entry| !entry.is("spread_element"));
        let fits = |fields| entries().all(|entry| allows(fields, entry.key().unwrap_or_default()));
        object.is("object") && self.variants().next().is_some() && !self.variants().any(fits)
    }

    /// The same, for the object or one that is written inside it.
    pub(crate) fn refuses_any(self, object: Node<'_>) -> bool {
        let is_refused = |entry: Node<'_>| {
            entry.key().and_then(|key| self.field(key)).is_some_and(|item| item.refuses_any(entry.entry_value()))
        };
        self.refuses(object) || (object.is("object") && object.children().any(is_refused))
    }

    /// Whether some variant lacks the field.
    pub(crate) fn may_lack(self, field: &str) -> bool {
        self.variants().any(|fields| !allows(fields, field))
    }

    /// Whether some variant has the field.
    pub(crate) fn may_have(self, field: &str) -> bool {
        self.variants().any(|fields| allows(fields, field))
    }
}

fn allows(fields: &str, key: &str) -> bool {
    fields.split(' ').any(|field| field == "*" || field.split(':').next() == Some(key))
}

/// The old SDK has both a type and a class called `ResourceTemplate`.
pub(crate) fn is_protocol_type(module: &str, name: &str) -> bool {
    name != "ResourceTemplate" || module.contains("types")
}
