//! A correct server on rmcp, the Rust SDK. Usage: program [PORT]

use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, ServiceExt};
use serde_json::{from_value, json};

#[derive(Clone)]
struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name| Tool::new(name, name, object(json!({"type": "object"})));
        Ok(ListToolsResult::with_all_items(["echo", "greet", "unlock"].map(tool).into()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let can_ask = context.client_capabilities().is_some_and(|can| can.elicitation.is_some());
        let has_answered = request.input_responses.is_some_and(|answers| answers.contains_key("name"));
        match request.name.as_ref() {
            "greet" if can_ask && !has_answered => {
                let form = json!({"type": "object", "properties": {"name": {"type": "string"}}});
                let params = json!({"mode": "form", "message": "Who are you?", "requestedSchema": form});
                let requests = from_value(json!({"name": {"method": "elicitation/create", "params": params}}));
                Ok(InputRequiredResult::new(requests.ok(), None).into())
            }
            "echo" | "greet" | "unlock" => Ok(CallToolResult::success(vec![ContentBlock::text("done")]).into()),
            _ => Err(ErrorData::invalid_params("unknown tool", None)),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(port) = std::env::args().nth(1) else {
        Server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        return Ok(());
    };
    let config = StreamableHttpServerConfig::default().with_allowed_origins([format!("http://127.0.0.1:{port}")]);
    let service = StreamableHttpService::new(|| Ok(Server), LocalSessionManager::default().into(), config);
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    loop {
        let (stream, _) = listener.accept().await?;
        let service = TowerToHyperService::new(service.clone());
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}
