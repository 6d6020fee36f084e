module example.com/orchard

go 1.23.0

toolchain go1.24.2

require github.com/modelcontextprotocol/go-sdk v1.2.0
