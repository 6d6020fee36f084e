module example.com/fork

go 1.24.0

require github.com/modelcontextprotocol/go-sdk v1.2.0

replace github.com/modelcontextprotocol/go-sdk => example.com/ours/go-sdk v1.2.1
