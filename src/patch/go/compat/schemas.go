package helpers

import (
	"encoding/json"

	"github.com/invopop/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
)

// withInputSchema is mcp.WithInputSchema with the schema from reflectToolSchema.
func withInputSchema[T any]() mcp.ToolOption {
	return func(tool *mcp.Tool) {
		if schema, err := reflectToolSchema[T](); err == nil {
			tool.InputSchema.Type = ""
			tool.RawInputSchema = schema
		}
	}
}

// withOutputSchema is mcp.WithOutputSchema with the schema from reflectToolSchema.
func withOutputSchema[T any]() mcp.ToolOption {
	return func(tool *mcp.Tool) {
		schema, err := reflectToolSchema[T]()
		if err == nil && json.Unmarshal(schema, &tool.OutputSchema) == nil {
			tool.OutputSchema.Type = "object"
		}
	}
}

// reflectToolSchema describes T as mcp-go did before v0.46.0. Later releases use
// a library that does not understand tags such as `jsonschema:"description=..."`.
func reflectToolSchema[T any]() (json.RawMessage, error) {
	reflector := jsonschema.Reflector{DoNotReference: true, Anonymous: true, AllowAdditionalProperties: true}
	var value T
	schema := reflector.Reflect(value)
	schema.Version = ""
	return json.Marshal(schema)
}
