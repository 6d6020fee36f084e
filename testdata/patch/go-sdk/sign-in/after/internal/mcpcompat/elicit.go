// Package mcpcompat lets clients on MCP protocol revision 2026-07-28 use what older clients use.
package mcpcompat

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// canElicit checks the client as the SDK does before it calls one back.
func canElicit(req *mcp.CallToolRequest, params *mcp.ElicitParams) error {
	client := req.ClientCapabilities()
	if client == nil || client.Elicitation == nil {
		return errors.New("client does not support elicitation")
	}
	modes, isURL := client.Elicitation, params.Mode == "url" || params.URL != ""
	if (isURL && modes.URL == nil) || (!isURL && modes.Form == nil && modes.URL != nil) {
		return errors.New("client does not support this mode of elicitation")
	}
	return nil
}

// validated checks an answer, and fills in its defaults, as the SDK does for older clients.
func validated(answer *mcp.ElicitResult, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	if answer.Action != "accept" || answer.Content == nil || params.RequestedSchema == nil {
		return answer, nil
	}
	data, err := json.Marshal(params.RequestedSchema)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	if err := resolved.Validate(answer.Content); err != nil {
		return nil, fmt.Errorf("elicitation result content does not match requested schema: %w", err)
	}
	return answer, resolved.ApplyDefaults(&answer.Content)
}
