// What the generated Go helpers are vetted against.
module helpers

go 1.25.5

require (
	github.com/mark3labs/mcp-go v1.10.0
	github.com/modelcontextprotocol/go-sdk v1.9.1
)
