package mcpcompat

import (
	"context"
	"net/http"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// AddBeforeInitialize is hooks.AddBeforeInitialize, and covers clients that have no handshake too.
func AddBeforeInitialize(hooks *server.Hooks, hook server.OnBeforeInitializeFunc) {
	hooks.AddBeforeInitialize(hook)
	onNewClient(hooks, hook)
}

// onNewClient gives hook what a request on protocol revision 2026-07-28 says of its client.
func onNewClient(hooks *server.Hooks, hook server.OnBeforeInitializeFunc) {
	known := new(clients)
	hooks.AddBeforeAny(func(ctx context.Context, id any, method mcp.MCPMethod, message any) {
		if !server.IsModernRequest(ctx) {
			return
		}
		info, request := server.RequestProtocolInfoFromContext(ctx), new(mcp.InitializeRequest)
		request.Params.ProtocolVersion, request.Params.Capabilities = info.ProtocolVersion, *info.ClientCapabilities
		if info.ClientInfo != nil {
			request.Params.ClientInfo = *info.ClientInfo
		}
		// Each type of request has a Header field of its own.
		if header := reflect.Indirect(reflect.ValueOf(message)).FieldByName("Header"); header.IsValid() {
			request.Header, _ = header.Interface().(http.Header)
		}
		name := request.Params.ClientInfo.Name + " " + request.Params.ClientInfo.Version
		known.greet(string(method), name, request.Header, func() { hook(ctx, id, request) })
	})
}
