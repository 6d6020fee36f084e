//! A stdio server with state on an old rmcp, the Rust SDK. It exits if its first request is not `initialize`.

use std::sync::atomic::{AtomicUsize, Ordering};

use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ServerHandler, ServiceExt};
use serde_json::{from_value, json, to_value};

#[derive(Default)]
struct Server {
    orders: AtomicUsize,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerInfo {
        ServerInfo { capabilities: ServerCapabilities::builder().enable_tools().build(), ..Default::default() }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParam>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name| Tool::new(name, name, object(json!({"type": "object"})));
        Ok(ListToolsResult::with_all_items(["order", "work"].map(tool).into()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParam,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let say = |text: &str| Ok(CallToolResult::success(vec![Content::text(text)]));
        if request.name == "work" {
            if let Some(token) = context.meta.get_progress_token() {
                let step = from_value(json!({"progressToken": token, "progress": 1.0})).unwrap();
                context.peer.notify_progress(step).await.unwrap();
            }
            return say("done");
        }
        let number = self.orders.fetch_add(1, Ordering::SeqCst) + 1;
        let arguments = json!(request.arguments);
        let text = arguments["text"].as_str().unwrap_or_default();
        let form = json!({"type": "object", "properties": {"name": {"type": "string"}}});
        let params = json!({"message": format!("who for {text}"), "requestedSchema": form});
        let question = from_value(json!({"method": "elicitation/create", "params": params})).unwrap();
        let answer = context.peer.send_request(question).await;
        let answer = to_value(answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))?).unwrap();
        say(&format!("{number}: {text} for {}", answer["content"]["name"].as_str().unwrap_or_default()))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Server::default().serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
