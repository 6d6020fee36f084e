package main

import (
	"testing"

	"example.com/kiln/tools"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server/servertest"
)

func TestCount(t *testing.T) {
	defer servertest.NewTestServer(newServer()).Close()
	request := mcp.CallToolRequest{
		Params: mcp.CallToolParams{
			Name: "fire",
		},
	}
	request.Params.Arguments = map[string]any{}
	request.GetArguments()["cone"] = 6
	if tools.Count(tools.Wrap(request)) != 1 {
		t.Fail()
	}
}
