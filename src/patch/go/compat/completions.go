package helpers

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type completionFunc = func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error)

// orNoCompletions answers with an empty list where handler has no result, on
// which go-sdk v1.8 would panic.
func orNoCompletions(handler completionFunc) completionFunc {
	if handler == nil {
		return nil
	}
	return func(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		result, err := handler(ctx, req)
		if result == nil && err == nil {
			result = &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}
		}
		return result, err
	}
}
