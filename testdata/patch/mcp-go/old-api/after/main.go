package main

import (
	"context"
	"fmt"
	"log"

	"example.com/kiln/tools"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A job has the same spelling as a request, and is none.
type job struct {
	Params struct{ Arguments map[string]any }
}

func glaze(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := mcp.NewTextContent("Glaze it " + request.Params.Arguments["colour"])
	return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, text)}), nil
}

func newServer() *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddAfterCallTool(func(_ context.Context, _ any, _ *mcp.CallToolRequest, raw any) {
		result, ok := raw.(*mcp.CallToolResult)
		if !ok {
			return
		}
		result.Content = append(result.Content, mcp.NewTextContent("logged"))
	})
	s := server.NewMCPServer("kiln", "1.0.0", server.WithHooks(hooks), server.WithLogging())
	s.AddPrompt(mcp.NewPrompt("glaze", mcp.WithArgument("colour")), glaze)
	s.AddResource(mcp.NewResource("kiln://log", "log", mcp.WithAnnotations(nil, 0.5, "")), nil)

	hints := mcp.ToolAnnotation{ReadOnlyHint: mcp.ToBoolPtr(true)}
	fire := mcp.NewTool("fire", mcp.WithNumber("cone", mcp.Required()), mcp.WithToolAnnotation(hints))
	if !(fire.Annotations.ReadOnlyHint != nil && *fire.Annotations.ReadOnlyHint) {
		log.Fatal("the kiln only reports")
	}
	s.AddTool(fire, func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		cone, ok := request.GetArguments()["cone"].(float64) // JSON has one kind of number
		var queued job                                       // nothing is queued yet
		if !ok || len(queued.Params.Arguments) > 0 {
			return mcp.NewToolResultError("no cone"), nil
		}
		result := mcp.NewToolResultText(fmt.Sprint("cone ", cone, " with ", tools.Count(tools.Wrap(request))))
		result.Meta = mcp.NewMetaFromMap(map[string]any{"shelf": 2})
		return result, nil
	})
	return s
}

func main() {
	if err := server.ServeStdio(newServer()); err != nil {
		log.Fatal(err)
	}
}
