use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Forty definitions that each apply the next twice, linked by what `link` and `name` give.
fn doubling(link: fn(usize) -> Value, name: fn(usize) -> Value) -> Value {
    let definition = |n: usize| {
        let mut schema = name(n);
        if n < 40 {
            schema["allOf"] = json!([link(n + 1), link(n + 1)]);
        }
        (n.to_string(), schema)
    };
    json!({"allOf": [link(0)], "$defs": (0..=40).map(definition).collect::<Value>()})
}

#[test]
fn doubling_is_refused_however_it_is_linked() {
    for schema in [
        doubling(|n| json!({"$ref": format!("#/$defs/{n}")}), |_| json!({})),
        doubling(|n| json!({"$ref": format!("#a{n}")}), |n| json!({"$anchor": format!("a{n}")})),
        doubling(|n| json!({"$ref": format!("urn:x:{n}")}), |n| json!({"$id": format!("urn:x:{n}")})),
        doubling(|n| json!({"$dynamicRef": format!("#a{n}")}), |n| json!({"$dynamicAnchor": format!("a{n}")})),
        json!({"$ref": "#"}),
    ] {
        assert_eq!(misfit(&schema, &json!({})), Err(Unusable::TooCostly));
    }
}

#[test]
fn recursion_costs_what_the_value_makes_it_cost() {
    let nested = |levels: usize| (0..levels).fold(json!(1), |inner, _| json!({"a": inner}));
    let once = json!({"type": "object", "properties": {"a": {"$ref": "#"}}});
    let twice = json!({"properties": {"a": {"allOf": [{"$ref": "#"}, {"$ref": "#"}]}}});
    assert_eq!(misfit(&once, &nested(3)), Ok(Some("#/a/a/a".to_owned())));
    assert!(misfit(&once, &nested(90)).unwrap().is_some());
    assert_eq!(misfit(&twice, &nested(3)), Ok(None));
    assert_eq!(misfit(&twice, &nested(40)), Err(Unusable::TooCostly));
}

#[test]
fn only_the_patterns_that_apply_are_paid_for() {
    let each = |value: fn(usize) -> Value| (0..500).map(|n| (format!("a{n}"), value(n))).collect::<Value>();
    let costly = json!({"properties": each(|_| json!({"pattern": r"^\p{L}{1,20}$"}))});
    assert_eq!(misfit(&costly, &json!({"a7": "1"})), Ok(Some("#/a7".to_owned())));
    assert_eq!(misfit(&costly, &each(|_| json!("x"))), Err(Unusable::TooCostly));
    let ordinary = json!({"properties": each(|_| json!({"pattern": r"^\w+-\d{4}$"}))});
    assert_eq!(misfit(&ordinary, &each(|_| json!("x-2026"))), Ok(None));
}

#[test]
fn references_resolve_by_pointer_anchor_and_id() {
    let root = json!({"$id": "https://x.test/a/root.json", "$defs": {
        "a b+": {"const": 1},
        "anchored": {"$anchor": "here", "const": 2},
        "old": {"$id": "#there", "const": 3},
        "inner": {"$id": "inner.json", "const": 4, "$defs": {"own": {"const": 5}}, "not": {"$ref": "#/$defs/own"}},
    }});
    let references = References::of(&root);
    let found = |reference| references.resolve(&root, reference).map(|schema| schema["const"].clone());
    let good = ["#/$defs/a%20b+", "root.json#here", "#there", "https://x.test/a/inner.json", "inner.json#/$defs/own"];
    assert_eq!(json!(good.map(found)), json!([1, 2, 3, 4, 5]));
    assert_eq!(
        ["#/$defs/own", "#nowhere", "https://y.test/inner.json", "file:///etc/x"].map(found),
        [const { None }; 4]
    );
    assert_eq!(references.target(&root["$defs"]["inner"]["not"]), Some(&json!({"const": 5})));
}

#[test]
fn a_long_pattern_does_not_slow_or_hide_a_metaschema_fault() {
    let pattern = r"\d".repeat(100_000);
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "pattern": pattern, "patternProperties": {&pattern: {}}, "required": 1});
    assert_eq!(Metaschemas::default().misfit(&schema), Some(("draft-07", "#/required".to_owned())));
}

#[test]
fn the_deepest_schema_that_json_allows_is_checked() {
    let schema = (0..125).fold(json!({"type": 1}), |inner, _| json!({"not": inner}));
    assert!(Metaschemas::default().misfit(&schema).unwrap().1.ends_with("/not/type"));
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop::sample::select(vec![json!(1), json!("a"), json!("b"), json!(null)]);
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = json!([
        true, false, {"type": "object"}, {"type": "string"}, {"const": 1}, {"pattern": "^a"}, {"required": ["a"]},
        {"$ref": "#"}, {"$ref": "#/$defs/shared"}, {"$ref": "#shared"}, {"uniqueItems": true},
    ]);
    prop::sample::select(leaves.as_array().unwrap().clone()).prop_recursive(3, 16, 3, |inner| {
        let keywords = [MAPS_OF_SCHEMAS.as_slice(), &SCHEMAS_OR_ARRAYS].concat();
        let entry =
            (prop::sample::select(keywords), inner.clone(), inner).prop_map(|(keyword, first, second)| match keyword {
                "allOf" | "anyOf" | "oneOf" | "prefixItems" => (keyword, json!([first, second])),
                _ if MAPS_OF_SCHEMAS.contains(&keyword) => (keyword, json!({"a": first})),
                _ => (keyword, first),
            });
        prop::collection::vec(entry, 1..4).prop_map(Value::from_iter)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_bounded_copy_judges_as_the_whole_schema_does(top in any_schema(), shared in any_schema(), value in any_value()) {
        let schema = json!({"allOf": [top], "$defs": {"shared": {"$anchor": "shared", "allOf": [shared]}}});
        let judged = misfit(&schema, &value);
        prop_assert_ne!(&judged, &Err(Unusable::Invalid));
        if let Ok(place) = judged {
            let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
            compiler.add_resource("https://x.test/s", schema).unwrap();
            let index = compiler.compile("https://x.test/s", &mut schemas).unwrap();
            prop_assert_eq!(place.is_none(), schemas.validate(&value, index).is_ok());
        }
    }

    #[test]
    fn any_name_is_found_by_its_escaped_pointer(name in any::<String>(), noise in "[#/~%01a:.]{0,8}") {
        let root = json!({"$id": noise, "$defs": {&name: {"const": 1}}});
        let escaped = name.replace('~', "~0").replace('/', "~1");
        let pointer = percent_encoding::utf8_percent_encode(&escaped, percent_encoding::NON_ALPHANUMERIC);
        let references = References::of(&root);
        prop_assert_eq!(references.resolve(&root, &format!("#/$defs/{pointer}")), Some(&json!({"const": 1})));
    }
}
