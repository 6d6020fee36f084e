// Package confirm asks the user.
package confirm

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Form asks for a stage.
var Form = map[string]any{"type": "object", "properties": map[string]any{"stage": map[string]any{"type": "string"}}}

// Ask returns what the user did.
func Ask(ctx context.Context, message string) string {
	question := mcp.ElicitationRequest{Params: mcp.ElicitationParams{Message: message, RequestedSchema: Form}}
	answer, err := server.ServerFromContext(ctx).RequestElicitation(ctx, question)
	if err != nil {
		return "unasked"
	}
	return string(answer.Action)
}
