module example.com/ferry

go 1.24.0

require github.com/mark3labs/mcp-go v0.43.2
