package mcpcompat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Ask is Elicit for a handler that has done nothing yet. A client on protocol
// revision 2026-07-28 cannot be called back: return it the question, and the
// handler runs again with the answer.
func Ask(ctx context.Context, req *mcp.CallToolRequest, params *mcp.ElicitParams) (*mcp.ElicitResult, *mcp.CallToolResult, error) {
	if req.ProtocolVersion() < "2026-07-28" {
		answer, err := req.Session.Elicit(ctx, params)
		return answer, nil, err
	}
	if err := canElicit(req, params); err != nil {
		return nil, nil, err
	}
	answer, ok := req.Params.InputResponses["answer"].(*mcp.ElicitResult)
	if !ok {
		return nil, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"answer": params}}, nil
	}
	answer, err := validated(answer, params)
	return answer, nil, err
}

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
