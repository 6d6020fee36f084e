// Copyright 2026 The Depot Authors.

package mcpcompat

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// NewServer is mcp.NewServer, and runs InitializedHandler for clients that have no handshake too.
func NewServer(impl *mcp.Implementation, opts *mcp.ServerOptions) *mcp.Server {
	server := mcp.NewServer(impl, opts)
	if opts == nil || opts.InitializedHandler == nil {
		return server
	}
	hook, known := opts.InitializedHandler, new(clients)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			session, _ := req.GetSession().(*mcp.ServerSession)
			request, _ := req.(interface {
				ProtocolVersion() string
				ClientInfo() *mcp.Implementation
			})
			if request == nil || request.ProtocolVersion() < "2026-07-28" {
				return next(ctx, method, req)
			}
			name, header := "", http.Header{}
			if client := request.ClientInfo(); client != nil {
				name = client.Name + " " + client.Version
			}
			if extra := req.GetExtra(); extra != nil {
				header = extra.Header
			}
			greet := func() {
				known.greet(method, name, header, func() {
					hook(ctx, &mcp.InitializedRequest{Session: session, Params: &mcp.InitializedParams{}, Extra: req.GetExtra()})
				})
			}
			// As with initialize, the session knows its client only once discovery is done.
			if method == "server/discover" {
				result, err := next(ctx, method, req)
				if err == nil {
					greet()
				}
				return result, err
			}
			greet()
			return next(ctx, method, req)
		}
	})
	return server
}
