//! Remembers the tools whose definitions change how they are called: those with mirrored arguments, and tasks.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Connection;
use crate::bridge::translate::{Era, remove, requests, tools};
use crate::protocol::{Call, List, method};

const MAX_PAGES: usize = 100;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Catalog {
    /// `None` for a tool with nothing to remember.
    tools: RefCell<HashMap<String, Option<Rc<Value>>>>,
    has_all: Cell<bool>,
    listing: Mutex<()>,
}

impl Catalog {
    /// Takes in one page of `tools/list`, whoever asked for it.
    pub(super) fn learn(&self, page: &Value) {
        for tool in List::Tools.items(page) {
            let special = tools::is_special(tool).then(|| {
                let mut tool = tool.clone();
                if !tools::has_valid_annotations(&tool) {
                    remove(&mut tool, "inputSchema");
                }
                Rc::new(tool)
            });
            self.tools.borrow_mut().insert(List::Tools.identity(tool).to_owned(), special);
        }
    }

    pub(super) fn forget(&self) {
        self.tools.take();
        self.has_all.set(false);
    }

    fn knows(&self, name: &str) -> bool {
        self.has_all.get() || self.tools.borrow().contains_key(name)
    }
}

impl Connection {
    /// The definition of the tool that `call` names, if it is special.
    pub(in crate::bridge) async fn tool(self: &Rc<Self>, call: &Call) -> Option<Rc<Value>> {
        if call.method != method::CALL_TOOL {
            return None;
        }
        let (catalog, name) = (&self.catalog, call.name()?);
        if !catalog.knows(name) {
            let _listing = catalog.listing.lock().await;
            if !catalog.knows(name) {
                // A server that cannot list its tools may still run them.
                let _ = timeout(PATIENCE, self.list_tools()).await;
                catalog.has_all.set(true);
            }
        }
        catalog.tools.borrow().get(name).cloned().flatten()
    }

    pub(in crate::bridge) fn forget_tools(&self) {
        self.catalog.forget();
    }

    async fn list_tools(self: &Rc<Self>) {
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let call = match self.era() {
                Era::Legacy => Call::new(List::Tools.method(), params),
                Era::Modern => requests::own_modern(List::Tools.method(), params),
            };
            match self.request(&call).await {
                Ok(page) if page["nextCursor"].is_string() => params = json!({"cursor": page["nextCursor"]}),
                _ => return,
            }
        }
    }
}
