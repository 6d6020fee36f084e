module example.com/mill

go 1.23

require github.com/mark3labs/mcp-go v0.32.0
