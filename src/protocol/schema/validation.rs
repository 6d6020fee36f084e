//! Validating a value against a peer's schema, and a schema against its dialect.

use std::collections::BTreeMap;

use boon::{Compiler, ErrorKind, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

use super::{References, bundle, cost};

const DIALECTS: [(&str, &str); 5] = [
    ("2020-12", "https://json-schema.org/draft/2020-12/schema"),
    ("2019-09", "https://json-schema.org/draft/2019-09/schema"),
    ("draft-07", "http://json-schema.org/draft-07/schema"),
    ("draft-06", "http://json-schema.org/draft-06/schema"),
    ("draft-04", "http://json-schema.org/draft-04/schema"),
];

/// Why a schema cannot say whether a value fits. It completes "the schema …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("could not be compiled")]
    Invalid,
    #[error("is past the limits on subschemas, references and patterns")]
    TooCostly,
}

/// The place at which `value` does not fit `schema`, if there is one.
pub(crate) fn misfit(schema: &Value, value: &Value) -> Result<Option<String>, Unusable> {
    const LOCATION: &str = "https://mcp-migrate.invalid/bundle.json";

    let references = References::of(schema);
    let reached = cost::reached(schema, &references, value)?;
    let bundle = bundle::resolved(schema, &references, &reached)?;
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    // The default loader would read any `file://` reference.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    compiler.add_resource(LOCATION, bundle).or(Err(Unusable::Invalid))?;
    let index = compiler.compile(LOCATION, &mut schemas).or(Err(Unusable::Invalid))?;
    failure(&schemas, index, value)
}

/// Validates on a thread of its own, since the validator takes a large frame for each level that it descends.
fn failure(schemas: &Schemas, index: SchemaIndex, value: &Value) -> Result<Option<String>, Unusable> {
    const STACK_BYTES: usize = 128 << 20;

    let validate = || schemas.validate(value, index).err().as_ref().and_then(deepest_failure);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, validate);
        thread.or(Err(Unusable::TooCostly))?.join().or(Err(Unusable::Invalid))
    })
}

/// Each is compiled when a schema first needs it.
#[derive(Default)]
pub(crate) struct Metaschemas {
    schemas: Schemas,
    compiled: BTreeMap<&'static str, Option<SchemaIndex>>,
}

impl Metaschemas {
    /// The dialect of `schema`, and the place at which it breaks that dialect's rules.
    pub(crate) fn misfit(&mut self, schema: &Value) -> Option<(&'static str, String)> {
        let declared = schema["$schema"].as_str().unwrap_or(DIALECTS[0].1);
        let (name, url) = DIALECTS.into_iter().find(|(name, _)| declared.contains(name))?;
        let index =
            (*self.compiled.entry(name).or_insert_with(|| Compiler::new().compile(url, &mut self.schemas).ok()))?;
        let place = failure(&self.schemas, index, &bundle::without_patterns(schema)).ok()??;
        Some((name, place))
    }
}

/// Where validation failed most specifically. A `format` is an annotation, and never counts.
///
/// Recurses no deeper than the validator did.
fn deepest_failure(error: &ValidationError<'_, '_>) -> Option<String> {
    let causes: Vec<_> = error.causes.iter().map(deepest_failure).collect();
    match error.kind {
        ErrorKind::Format { .. } => None,
        ErrorKind::AnyOf | ErrorKind::OneOf(None) if causes.contains(&None) => None,
        _ if causes.is_empty() => Some(format!("#{}", error.instance_location)),
        _ => causes.into_iter().flatten().max_by(|a, b| a.len().cmp(&b.len()).then(b.cmp(a))),
    }
}
