module example.com/core

go 1.24.0

require github.com/modelcontextprotocol/go-sdk v1.1.0
