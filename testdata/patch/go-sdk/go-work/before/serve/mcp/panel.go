// Package mcp is the main control panel.
package mcp

import "net/http"

func NewStreamableHTTPHandler(_, _ any) http.Handler { return http.NotFoundHandler() }
