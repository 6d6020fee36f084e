package tools

// Count is in a file that does not import the SDK.
func Count(call *Call) int { return len(call.GetArguments()) }
