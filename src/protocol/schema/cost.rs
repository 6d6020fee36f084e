//! What validating a value would cost, found before it starts, since the validator cannot be stopped.
//!
//! The schema alone does not tell: one that refers to itself twice doubles the work at each level of the value.
//! So this pairs parts of the schema with parts of the value as the validator will, and takes every branch.

use std::collections::{HashMap, HashSet};

use regex::RegexBuilder;
use serde_json::Value;

use super::{References, Unusable, address, one_or_many};
use crate::protocol::json::{elements, members, weight};

const MAX_STEPS: usize = 2_000_000;
/// The validator recurses once for each of these levels.
const MAX_DEPTH: usize = 200;
/// The validator's compiler is quadratic in the number of subschemas.
const MAX_SUBSCHEMAS: usize = 5_000;
const MAX_PATTERN_MEMORY: usize = 32 << 20;
/// Comparing or scanning this much text costs about as much as applying one subschema.
const BYTES_PER_STEP: usize = 256;
/// At worst, matching takes time in proportion to the text's length times the compiled pattern's size.
const MATCHING_PER_STEP: usize = 50_000;

pub(super) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// Keywords that take no part in validation, once references are resolved.
pub(super) const IDLE: [&str; 16] = [
    "$schema",
    "$id",
    "id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$defs",
    "definitions",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
    "format",
    "contentSchema",
    "$vocabulary",
];

/// The subschemas that validating `value` can reach, if the work stays within the limits.
pub(super) fn reached(root: &Value, references: &References, value: &Value) -> Result<HashSet<*const Value>, Unusable> {
    let mut walk = Walk { references, reached: HashSet::new(), steps: 0, patterns: HashMap::new(), pattern_memory: 0 };
    walk.apply(root, value, 0)?;
    Ok(walk.reached)
}

struct Walk<'r, 'a> {
    references: &'r References<'a>,
    reached: HashSet<*const Value>,
    steps: usize,
    /// The compiled size of each pattern that was met.
    patterns: HashMap<&'a str, usize>,
    pattern_memory: usize,
}

impl<'a> Walk<'_, 'a> {
    fn apply(&mut self, schema: &'a Value, value: &Value, depth: usize) -> Result<(), Unusable> {
        let is_new = self.reached.insert(address(schema));
        if depth > MAX_DEPTH || self.reached.len() > MAX_SUBSCHEMAS {
            return Err(Unusable::TooCostly);
        }
        let text = value.as_str().unwrap_or_default();
        // A failure records the whole path to its value, and every subschema looks at each member.
        self.spend(1 + depth / 4 + members(value).count() + text.len() / BYTES_PER_STEP)?;
        for (keyword, argument) in members(schema).filter(|(keyword, _)| !IDLE.contains(keyword)) {
            self.spend(1)?;
            if is_new {
                self.compile_patterns(keyword, argument)?;
            }
            self.apply_keyword(schema, keyword, value, depth + 1)?;
        }
        Ok(())
    }

    fn apply_keyword(&mut self, schema: &'a Value, keyword: &str, value: &Value, depth: usize) -> Result<(), Unusable> {
        let argument = &schema[keyword];
        match keyword {
            _ if REFERENCES.contains(&keyword) => {
                let reference = argument.as_str().unwrap_or_default();
                self.spend(reference.len() / BYTES_PER_STEP)?;
                let target = self.references.resolve(schema, reference);
                target.map_or(Ok(()), |target| self.apply(target, value, depth))
            }
            "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                one_or_many(argument).iter().try_for_each(|inner| self.apply(inner, value, depth))
            }
            "dependentSchemas" | "dependencies" => members(argument).try_for_each(|(_, inner)| {
                self.spend(elements(inner).len())?;
                self.apply(inner, value, depth)
            }),
            "properties" => {
                let mut pairs = members(value).filter_map(|(name, member)| Some((argument.get(name)?, member)));
                pairs.try_for_each(|(inner, member)| self.apply(inner, member, depth))
            }
            "patternProperties" => members(argument).try_for_each(|(pattern, inner)| {
                self.spend(1)?;
                members(value).try_for_each(|(name, member)| {
                    self.spend_on_match(pattern, name)?;
                    self.apply(inner, member, depth)
                })
            }),
            "additionalProperties" | "unevaluatedProperties" => {
                let mut others = members(value).filter(|(name, _)| schema["properties"].get(name).is_none());
                others.try_for_each(|(_, member)| self.apply(argument, member, depth))
            }
            "propertyNames" => members(value).try_for_each(|(name, _)| self.apply(argument, &name.into(), depth)),
            "prefixItems" | "items" if argument.is_array() => {
                let mut pairs = elements(argument).iter().zip(elements(value));
                pairs.try_for_each(|(inner, item)| self.apply(inner, item, depth))
            }
            "items" | "additionalItems" | "unevaluatedItems" | "contains" => {
                elements(value).iter().try_for_each(|item| self.apply(argument, item, depth))
            }
            "pattern" => self.spend_on_match(argument.as_str().unwrap_or_default(), value.as_str().unwrap_or_default()),
            "uniqueItems" => self.spend(weight(value) / BYTES_PER_STEP),
            _ => self.spend(weight(argument) / BYTES_PER_STEP),
        }
    }

    fn compile_patterns(&mut self, keyword: &str, argument: &'a Value) -> Result<(), Unusable> {
        let patterns: Vec<&str> = match keyword {
            "pattern" => argument.as_str().into_iter().collect(),
            "patternProperties" => members(argument).map(|(pattern, _)| pattern).collect(),
            _ => return Ok(()),
        };
        for pattern in patterns {
            let size = self.patterns.get(pattern).copied().map_or_else(|| compiled_size(pattern), Ok)?;
            self.patterns.insert(pattern, size);
            // The validator compiles a pattern once for each place, and reparses it for each escape that it translates.
            self.pattern_memory += size + pattern.len() * pattern.matches('\\').count() * 8;
            if self.pattern_memory > MAX_PATTERN_MEMORY {
                return Err(Unusable::TooCostly);
            }
        }
        Ok(())
    }

    fn spend_on_match(&mut self, pattern: &str, text: &str) -> Result<(), Unusable> {
        let size = self.patterns.get(pattern).copied().unwrap_or_default();
        self.spend(pattern.len() / BYTES_PER_STEP + size.saturating_mul(text.len()) / MATCHING_PER_STEP)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Unusable> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS { Err(Unusable::TooCostly) } else { Ok(()) }
    }
}

/// The least of a few sizes within which `pattern` compiles.
fn compiled_size(pattern: &str) -> Result<usize, Unusable> {
    // In JSON Schema these classes are ASCII and small. In Rust they cover all of Unicode.
    let pattern =
        [r"\w", r"\W", r"\d", r"\D"].iter().fold(pattern.to_owned(), |text, class| text.replace(class, r"\s"));
    for size in [4 << 10, 32 << 10, 256 << 10, 2 << 20, 10 << 20] {
        match RegexBuilder::new(&pattern).size_limit(size).build() {
            Ok(_) => return Ok(size),
            Err(regex::Error::CompiledTooBig(_)) => {}
            Err(_) => return Err(Unusable::Invalid),
        }
    }
    Err(Unusable::TooCostly)
}
