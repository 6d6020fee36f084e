package mcpcompat

import "context"

// Call is a running tool call, for code that asks on its behalf under another
// context. A question can be asked until the call has ended.
type Call struct{ call, request any }

// CallOf returns the call that ctx belongs to.
func CallOf(ctx context.Context) Call {
	return Call{ctx.Value(callKey{}), ctx.Value(requestKey{})}
}

// Within returns ctx as a part of the call, with the deadline that ctx has.
func (c Call) Within(ctx context.Context) context.Context {
	return context.WithValue(context.WithValue(ctx, callKey{}, c.call), requestKey{}, c.request)
}
