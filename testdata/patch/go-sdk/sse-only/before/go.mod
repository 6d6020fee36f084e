module example.com/depot

go 1.23.0

require github.com/modelcontextprotocol/go-sdk v1.2.0
