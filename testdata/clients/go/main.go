// Exercises the grader with the official Go SDK, whose releases before and after 2026-07-28 share this API.
// Arguments: a URL, or the command of a stdio server.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func elicit(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if request.Params.Mode == "url" {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	return &mcp.ElicitResult{Action: "accept", Content: object{"nickname": "Ada", "lucky_number": 7}}, nil
}

func connect(ctx context.Context, target []string) *mcp.ClientSession {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target[0]}
	if !strings.HasPrefix(target[0], "http") {
		transport = &mcp.CommandTransport{Command: exec.Command(target[0], target[1:]...)}
	}
	modes := &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}}
	options := &mcp.ClientOptions{ElicitationHandler: elicit, Capabilities: &mcp.ClientCapabilities{Elicitation: modes}}
	client := mcp.NewClient(&mcp.Implementation{Name: "go-client", Version: "1.0.0"}, options)
	return must(client.Connect(ctx, transport, nil))
}

func readAll(ctx context.Context, session *mcp.ClientSession) []object {
	reads := []object{}
	if session.InitializeResult().Capabilities.Resources == nil {
		return reads
	}
	for _, resource := range must(session.ListResources(ctx, nil)).Resources {
		for range 2 {
			result := must(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: resource.URI}))
			reads = append(reads, object{"uri": resource.URI, "text": result.Contents[0].Text})
		}
	}
	for _, prompt := range must(session.ListPrompts(ctx, nil)).Prompts {
		must(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompt.Name}))
	}
	return reads
}

func main() {
	ctx := context.Background()
	session := connect(ctx, os.Args[1:])
	defer session.Close()

	var tools []*mcp.Tool
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		tools = append(tools, must(tool, err))
		names = append(names, tool.Name)
	}
	reads, succeeded := readAll(ctx, session), object{}
	for _, tool := range tools {
		arguments := object{
			"echo_schema":     object{"schema": tool.InputSchema},
			"confirm_reads":   object{"reads": reads},
			"confirm_tools":   object{"names": names},
			"confirm_results": succeeded,
		}[tool.Name]
		if examples, ok := tool.InputSchema.(object)["examples"].([]any); ok {
			arguments = examples[0]
		}
		call := &mcp.CallToolParams{Name: tool.Name, Arguments: arguments, Meta: mcp.Meta{"progressToken": tool.Name}}
		_, err := session.CallTool(ctx, call)
		log.Println(tool.Name, err)
		succeeded[tool.Name] = err == nil
	}
}
