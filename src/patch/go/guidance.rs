//! Worked replacements for the Go findings that need a person.

use crate::finding::Guidance;
use crate::finding::shared_rules::{
    EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
};

pub(crate) static GUIDANCE: &[Guidance] = &[
    Guidance {
        rule: &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        heading: "Go (go-sdk)",
        markdown: r#"In place of `req.Session.Elicit(ctx, params)`, return the question. The handler runs again with the answer, for old clients too.

```go
answer, ok := req.Params.InputResponses["confirm"].(*mcp.ElicitResult)
if !ok {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"confirm": params}}, nil, nil
}
```

`ListRoots` and `CreateMessage` change the same way, with `&mcp.ListRootsParams{}` and `&mcp.CreateMessageParams{…}`."#,
    },
    Guidance {
        rule: &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        heading: "Go (mcp-go)",
        markdown: r#"In place of `s.RequestElicitation(ctx, …)`, return the question. The handler runs again with the answer, for old clients too.

```go
answer := server.ElicitationResponse(request.Params.InputResponses, "confirm")
if answer == nil {
	var questions server.InputRequestBuilder
	return questions.Elicit("confirm", params).ToolResult(), nil
}
```

The builder's `Roots` and `Sample` replace `RequestRoots` and `RequestSampling`."#,
    },
    Guidance {
        rule: &EXPLICIT_STATE_HANDLES,
        heading: "Go",
        markdown: r#"In place of `carts[req.Session.ID()]`, hand out a key and take it back as an argument.

```go
// In the tool that opens a cart:
id := rand.Text()
carts.Store(id, &cart{})
return nil, opened{CartID: id}, nil

// In the tools that use it:
value, ok := carts.Load(in.CartID)
```"#,
    },
    Guidance {
        rule: &INITIALIZE_HANDSHAKE_REMOVED,
        heading: "Go",
        markdown: "Move set-up out of `InitializedHandler` or `AddAfterInitialize`: to `main` when it is the same for every client, \
            and otherwise into the handler that needs it, or into middleware (`AddReceivingMiddleware` in go-sdk, \
            `WithToolHandlerMiddleware` in mcp-go).",
    },
];
