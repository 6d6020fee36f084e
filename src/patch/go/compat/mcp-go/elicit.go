package mcpcompat

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Ask is RequestElicitation for a handler that has done nothing yet. A client on
// protocol revision 2026-07-28 cannot be called back: return it the question, and
// the handler runs again with the answer.
func Ask(ctx context.Context, s *server.MCPServer, call mcp.CallToolRequest, request mcp.ElicitationRequest) (*mcp.ElicitationResult, *mcp.CallToolResult, error) {
	if !server.IsModernRequest(ctx) {
		answer, err := s.RequestElicitation(ctx, request)
		return answer, nil, err
	}
	if err := canElicit(ctx, request.Params); err != nil {
		return nil, nil, err
	}
	if answer := server.ElicitationResponse(call.Params.InputResponses, "answer"); answer != nil {
		return answer, nil, nil
	}
	return nil, server.NewInputRequestBuilder("").Elicit("answer", request.Params).ToolResult(), nil
}

// canElicit checks that the question is valid, and that the client can answer it.
func canElicit(ctx context.Context, params mcp.ElicitationParams) error {
	modes := server.RequestProtocolInfoFromContext(ctx).ClientCapabilities.Elicitation
	isURL := params.Mode == mcp.ElicitationModeURL
	if modes == nil || (isURL && modes.URL == nil) || (!isURL && modes.Form == nil && modes.URL != nil) {
		return server.ErrElicitationNotSupported
	}
	return params.Validate()
}
