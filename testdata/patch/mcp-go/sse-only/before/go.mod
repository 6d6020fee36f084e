module example.com/depot

go 1.23.0

require github.com/mark3labs/mcp-go v0.43.2
