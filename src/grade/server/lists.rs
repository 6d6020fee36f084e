//! The four lists. Only that of the tools has pages.

use serde_json::{Value, json};

use super::{Answer, Server};
use crate::grade::Scenario;
use crate::grade::offer::Canary;
use crate::grade::offer::resources::{PROMPTS, RESOURCES};
use crate::grade::offer::tools::{self, CURSORS, Tool};
use crate::grade::rules::turn::Turn;
use crate::protocol::{List, header};
use crate::transcript::Exchange;

/// What `moving_header` calls its header once it has refused a call.
pub(super) const RENAMED_HEADER: &str = "New-Shard";

pub(super) fn page(server: &Server, turn: &Turn, list: List) -> Answer {
    let cursors = match list {
        List::Tools if server.has(Scenario::EmptyCursor) => &CURSORS[..],
        List::Tools => &CURSORS[..1],
        _ => &[],
    };
    let cursor = &turn.exchange.sent.params()["cursor"];
    let page = match cursors.iter().position(|known| cursor == known) {
        Some(index) => index + 1,
        None if cursor.is_null() => 0,
        None => {
            return Answer::invalid_params(
                turn,
                "This is not a cursor of this list. Send `nextCursor` back unchanged.",
            );
        }
    };
    let mut result = json!({list.field(): items(server, turn, list, page)});
    if let Some(next) = cursors.get(page) {
        result["nextCursor"] = json!(next);
    }
    let has_decoys = list == List::Tools && server.has(Scenario::InvalidTools);
    Answer { scenario: has_decoys.then_some(Scenario::InvalidTools), ..Answer::cacheable(turn, result, 0) }
}

fn items(server: &Server, turn: &Turn, list: List, page: usize) -> Vec<Value> {
    match list {
        List::Tools => {
            let listed = tools::ALL.iter().filter(|tool| tool.page == page && tool.is_listed(&server.scenarios));
            listed.map(|tool| definition(server, turn, tool)).collect()
        }
        List::Prompts => PROMPTS.iter().map(|(name, text)| json!({"name": name, "description": text})).collect(),
        List::Resources => RESOURCES
            .iter()
            .map(|it| json!({"uri": it.uri, "name": it.name, "description": it.description, "mimeType": "text/plain"}))
            .collect(),
        List::Templates => Vec::new(),
    }
}

pub(super) fn header_has_moved(before: &[Exchange]) -> bool {
    before.iter().any(|exchange| Scenario::ChangedHeader.changed(exchange))
}

fn definition(server: &Server, turn: &Turn, tool: &Tool) -> Value {
    let mut definition = tool.definition();
    match (tool.name.as_str(), &server.origin) {
        (tools::MOVING_HEADER, _) if header_has_moved(turn.before) => {
            definition["inputSchema"]["properties"]["shard"][header::ANNOTATION] = json!(RENAMED_HEADER);
        }
        (tools::REMOTE_SCHEMA, Some(origin)) => {
            for schema in ["inputSchema", "outputSchema"] {
                definition[schema]["properties"]["unused"]["$ref"] =
                    json!(format!("{origin}{}", Canary::Schema.path()));
            }
        }
        _ => {}
    }
    definition
}
