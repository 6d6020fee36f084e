package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/mark3labs/mcp-go/util"
)

type diary struct{}

func (diary) Infof(format string, v ...any)  { log.Printf(format, v...) }
func (diary) Errorf(format string, v ...any) { log.Printf("error: "+format, v...) }

func logger() util.Logger { return diary{} }

var calls atomic.Int64

func count(context.Context, any, *mcp.CallToolRequest, *mcp.CallToolResult) { calls.Add(1) }

func main() {
	hooks := &server.Hooks{}
	hooks.OnAfterCallTool = append(hooks.OnAfterCallTool, count)
	s := server.NewMCPServer("mill", "1.0.0", server.WithHooks(hooks))
	s.AddTool(mcp.NewTool("status"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(fmt.Sprint(calls.Load(), " call")), nil
	})
	options := []server.StreamableHTTPOption{server.WithLogger(util.DefaultLogger()), server.WithLogger(logger())}
	log.Fatal(server.NewStreamableHTTPServer(s, options...).Start("127.0.0.1:" + os.Getenv("PORT")))
}
