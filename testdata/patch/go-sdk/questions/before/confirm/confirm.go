// Copyright 2026 The Depot Authors.

// Package confirm asks the user.
package confirm

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Form asks for a stage.
var Form = map[string]any{"type": "object", "properties": map[string]any{"stage": map[string]any{"type": "string"}}}

// Ask returns what the user did.
func Ask(ctx context.Context, session *mcp.ServerSession, message string) string {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	answer, err := session.Elicit(ctx, &mcp.ElicitParams{Message: message, RequestedSchema: Form})
	if err != nil {
		return "unasked"
	}
	return answer.Action
}
