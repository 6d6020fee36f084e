module example.com/serve

go 1.24.0

require github.com/modelcontextprotocol/go-sdk v1.2.0
