//! The snapshot as a file: versioned, and the same bytes for the same server.

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Snapshot, View};
use crate::protocol::List;

const FAMILY: &str = "mcp-migrate/snapshot/";
const SCHEMA: &str = "mcp-migrate/snapshot/v1";

#[derive(Serialize, Deserialize)]
struct Stored {
    schema: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_client: Option<View>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_client: Option<View>,
}

impl Snapshot {
    pub(crate) fn to_text(&self) -> serde_json::Result<String> {
        let new_client = self.new_client.clone().filter(|view| Some(view) != self.old_client.as_ref());
        let stored = Stored { schema: SCHEMA.to_owned(), old_client: self.old_client.clone(), new_client };
        Ok(serde_json::to_string_pretty(&stored)? + "\n")
    }

    pub(crate) fn from_text(text: &str) -> anyhow::Result<Self> {
        let document: Value = serde_json::from_str(text).context("it is not valid JSON")?;
        match document["schema"].as_str() {
            Some(SCHEMA) => {}
            Some(other) if other.starts_with(FAMILY) => {
                bail!("its format is {other}, and this release reads {SCHEMA}; upgrade mcp-migrate")
            }
            _ => bail!("it is not a snapshot; make one with `analyze --save-snapshot`"),
        }
        let Stored { old_client, new_client, .. } = serde_json::from_str(text).context("it is damaged")?;
        ensure!(old_client.is_some() || new_client.is_some(), "it is damaged: it records no client");
        for view in old_client.iter().chain(&new_client) {
            view.check()?;
        }
        Ok(Self { old_client, new_client })
    }
}

impl View {
    /// Refuses the shapes that would otherwise compare as "nothing to check".
    fn check(&self) -> anyhow::Result<()> {
        for list in List::ALL {
            let items = self.list(list);
            ensure!(items.is_object() || items.is_string(), "it is damaged: `lists.{}` is missing", list.field());
        }
        for replay in &self.calls {
            let has_outcome = ["result", "error", "lost"].iter().any(|field| replay.answer.get(field).is_some());
            ensure!(
                replay.request.params.is_object() && (has_outcome || super::varying::is_marker(&replay.answer)),
                "it is damaged: a `{}` call lacks its params or its answer",
                replay.request.method
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn view() -> View {
        View { lists: List::ALL.map(|list| (list.field().to_owned(), json!({}))).into(), ..View::default() }
    }

    #[test]
    fn a_view_that_both_clients_share_is_stored_once() {
        let text = Snapshot { old_client: Some(view()), new_client: Some(view()) }.to_text().unwrap();
        assert_eq!(Snapshot::from_text(&text).unwrap(), Snapshot { old_client: Some(view()), new_client: None });
    }

    #[test]
    fn other_files_are_refused_with_the_cause() {
        let good = Snapshot { old_client: Some(view()), new_client: None }.to_text().unwrap();
        for (text, cause) in [
            ("<<<<<<< HEAD".to_owned(), "not valid JSON"),
            (r#"{"schema":"mcp-migrate/report/v1"}"#.to_owned(), "not a snapshot"),
            (good.replace("/v1", "/v2"), "upgrade mcp-migrate"),
            (good.replace("old_client", "client"), "records no client"),
            (good.replace("\"tools\"", "\"tool\""), "`lists.tools` is missing"),
        ] {
            let error = format!("{:#}", Snapshot::from_text(&text).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
