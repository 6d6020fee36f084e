package mcpcompat

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type requestKey struct{}

// WithQuestions lets the server's tools ask clients on protocol revision 2026-07-28.
func WithQuestions(server *mcp.Server) *mcp.Server {
	server.AddReceivingMiddleware(Questions)
	return server
}

// Questions turns a tool's question into its reply, and resumes the tool on the
// retry. Add it again after other middleware, so that this runs once for a call.
func Questions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		req, isCall := request.(*mcp.CallToolRequest)
		if !isCall || req.ProtocolVersion() < "2026-07-28" || ctx.Value(requestKey{}) != nil {
			return next(ctx, method, request)
		}
		r := serve(ctx, identity(req), req.Params.RequestState, req.Params.InputResponses["answer"], func(ctx context.Context) (any, error) {
			return next(context.WithValue(ctx, requestKey{}, req), method, request)
		})
		if errors.Is(r.err, errLost) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: r.err.Error()}
		}
		if question, asks := r.question.(mcp.InputRequest); asks {
			// Decoding is the only way to set a result's type outside a handler.
			result := new(mcp.CallToolResult)
			err := json.Unmarshal([]byte(`{"resultType":"input_required","content":[]}`), result)
			result.InputRequests, result.RequestState = mcp.InputRequestMap{"answer": question}, r.state
			return result, err
		}
		result, _ := r.result.(mcp.Result)
		return result, r.err
	}
}

// identity spells out who is calling, and what they ask for.
func identity(req *mcp.CallToolRequest) []byte {
	var caller, arguments any
	if extra := req.Extra; extra != nil && extra.TokenInfo != nil && extra.TokenInfo.UserID != "" {
		caller = extra.TokenInfo.UserID
	} else if extra != nil {
		caller = []string{extra.Header.Get("Authorization"), extra.Header.Get("X-Api-Key")}
	}
	// A retry may order the same arguments differently.
	_ = json.Unmarshal(req.Params.Arguments, &arguments)
	data, _ := json.Marshal([]any{caller, req.Params.Name, arguments})
	return data
}

// Elicit is session.Elicit for clients of any revision.
func Elicit(ctx context.Context, session *mcp.ServerSession, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	req, isNew := ctx.Value(requestKey{}).(*mcp.CallToolRequest)
	if !isNew {
		return session.Elicit(ctx, params)
	}
	if err := canElicit(req, params); err != nil {
		return nil, err
	}
	answer, err := ask[*mcp.ElicitResult](ctx, params)
	if err != nil {
		return nil, err
	}
	return validated(answer, params)
}
