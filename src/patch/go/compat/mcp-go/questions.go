package mcpcompat

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var errNoAnswer = errors.New("the client's answer does not fit the question")

// WithQuestions lets the server's tools ask clients on protocol revision
// 2026-07-28. It comes first, so that other middleware runs once for a call.
func WithQuestions() server.ServerOption {
	return server.WithToolHandlerMiddleware(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if !server.IsModernRequest(ctx) {
				return next(ctx, req)
			}
			caller := []string{req.Header.Get("Authorization"), req.Header.Get("X-Api-Key")}
			identity, _ := json.Marshal([]any{caller, req.Params.Name, req.Params.Arguments})
			var answers any
			if _, ok := req.Params.InputResponses["answer"]; ok {
				answers = req.Params.InputResponses
			}
			r := serve(ctx, identity, req.Params.RequestState, answers, func(ctx context.Context) (any, error) {
				return next(ctx, req)
			})
			if question, asks := r.question.(*server.InputRequestBuilder); asks {
				return question.RequestState(r.state).ToolResult(), nil
			}
			result, _ := r.result.(*mcp.CallToolResult)
			return result, r.err
		}
	})
}

// answerTo asks a question, and reads its answer with one of the SDK's decoders.
func answerTo[T any](ctx context.Context, question *server.InputRequestBuilder, read func(mcp.InputResponses, string) *T) (*T, error) {
	answers, err := ask[mcp.InputResponses](ctx, question)
	if err != nil {
		return nil, err
	}
	if answer := read(answers, "answer"); answer != nil {
		return answer, nil
	}
	return nil, errNoAnswer
}

// RequestElicitation is s.RequestElicitation for clients of any revision.
func RequestElicitation(ctx context.Context, s *server.MCPServer, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	if ctx.Value(callKey{}) == nil {
		return s.RequestElicitation(ctx, request)
	}
	if err := canElicit(ctx, request.Params); err != nil {
		return nil, err
	}
	return answerTo(ctx, server.NewInputRequestBuilder("").Elicit("answer", request.Params), server.ElicitationResponse)
}

// RequestSampling is s.RequestSampling for clients of any revision.
func RequestSampling(ctx context.Context, s *server.MCPServer, request mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	if ctx.Value(callKey{}) == nil {
		return s.RequestSampling(ctx, request)
	}
	if server.RequestProtocolInfoFromContext(ctx).ClientCapabilities.Sampling == nil {
		return nil, errors.New("session does not support sampling")
	}
	return answerTo(ctx, server.NewInputRequestBuilder("").Sample("answer", request.CreateMessageParams), server.SamplingResponse)
}

// RequestRoots is s.RequestRoots for clients of any revision.
func RequestRoots(ctx context.Context, s *server.MCPServer, request mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	if ctx.Value(callKey{}) == nil {
		return s.RequestRoots(ctx, request)
	}
	if server.RequestProtocolInfoFromContext(ctx).ClientCapabilities.Roots == nil {
		return nil, server.ErrRootsNotSupported
	}
	return answerTo(ctx, server.NewInputRequestBuilder("").Roots("answer"), server.RootsResponse)
}
