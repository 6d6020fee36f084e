package main

import (
	"testing"

	"example.com/kiln/tools"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func TestCount(t *testing.T) {
	defer server.NewTestServer(newServer()).Close()
	request := mcp.CallToolRequest{
		Params: struct {
			Name      string         `json:"name"`
			Arguments map[string]any `json:"arguments,omitempty"`
			Meta      *struct {
				ProgressToken mcp.ProgressToken `json:"progressToken,omitempty"`
			} `json:"_meta,omitempty"`
		}{
			Name: "fire",
		},
	}
	request.Params.Arguments = map[string]any{}
	request.Params.Arguments["cone"] = 6
	if tools.Count(tools.Wrap(request)) != 1 {
		t.Fail()
	}
}
