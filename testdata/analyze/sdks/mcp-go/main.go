// A correct server on mcp-go. Usage: program [PORT]
package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func echo(_ context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	text, err := req.RequireString("text")
	if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	return mcp.NewToolResultText(text), nil
}

func greet(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	info := server.RequestProtocolInfoFromContext(ctx)
	canAsk := info != nil && info.ClientCapabilities != nil && info.ClientCapabilities.Elicitation != nil
	if !canAsk || server.ElicitationResponse(req.Params.InputResponses, "name") != nil {
		return mcp.NewToolResultText("Hello"), nil
	}
	form := map[string]any{"type": "object", "properties": map[string]any{"name": map[string]any{"type": "string"}}}
	ask := mcp.ElicitationParams{Message: "Who are you?", RequestedSchema: form}
	return server.NewInputRequestBuilder("").Elicit("name", ask).ToolResult(), nil
}

func build() *server.MCPServer {
	s := server.NewMCPServer("mcp-go", "1.0.0")
	s.AddTool(mcp.NewTool("echo", mcp.WithString("text", mcp.Required())), echo)
	s.AddTool(mcp.NewTool("greet"), greet)
	s.AddTool(mcp.NewTool("unlock"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.AddTool(mcp.NewTool("extra"), echo)
		return mcp.NewToolResultText("unlocked"), nil
	})
	s.AddResource(mcp.NewResource("ref://note", "note"), func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: "ref://note", Text: "hello"}}, nil
	})
	s.AddPrompt(mcp.NewPrompt("hello"), func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent("hello"))}), nil
	})
	return s
}

func main() {
	if len(os.Args) < 2 {
		if err := server.ServeStdio(build()); err != nil {
			log.Fatal(err)
		}
		return
	}
	handler := http.NewCrossOriginProtection().Handler(server.NewStreamableHTTPServer(build()))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], handler))
}
