module example.com/loom

go 1.23.0

require github.com/modelcontextprotocol/go-sdk v0.3.0
