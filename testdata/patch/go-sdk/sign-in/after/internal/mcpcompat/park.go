package mcpcompat

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"
	"time"
)

// A client on protocol revision 2026-07-28 cannot be called back. It gets a
// question as the reply to its request, and sends the request again with the
// answer. The handler waits here in between, so nothing that it did runs twice.
// Waiting calls live in this process: a retry must reach the same replica.
const (
	maxParked   = 1000
	parkedFor   = 10 * time.Minute
	statePrefix = "parked:"
)

var (
	errLost = errors.New("this call has expired, was answered already or began elsewhere; start it again")
	errBusy = errors.New("too many calls are waiting for an answer")

	parkedMu sync.Mutex
	parked   = map[string]*call{}
)

type callKey struct{}

type question struct {
	request any
	answer  chan any
}

// reply is the handler's result, or else a question with the state that resumes it.
type reply struct {
	result   any
	err      error
	panicked any
	question any
	state    string
}

type call struct {
	owner     [sha256.Size]byte
	questions chan question
	done      chan reply
	cancelled <-chan struct{}
	cancel    context.CancelFunc
	asked     question
	expiry    *time.Timer
}

// ask hands a request to the client, and waits for its answer.
func ask[T any](ctx context.Context, request any) (T, error) {
	var none T
	c, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return none, errLost
	}
	q := question{request, make(chan any, 1)}
	for questions := c.questions; ; {
		select {
		case questions <- q:
			questions = nil
		case got := <-q.answer:
			if err, failed := got.(error); failed {
				return none, err
			}
			if answer, ok := got.(T); ok {
				return answer, nil
			}
			return none, errors.New("the client's answer does not fit the question")
		case <-c.cancelled:
			return none, context.Canceled
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// serve starts the handler, or resumes the call that state names. Only the same
// caller with the same request, which identity spells out, can resume a call.
func serve(ctx context.Context, identity []byte, state string, answer any, handler func(context.Context) (any, error)) reply {
	owner := sha256.Sum256(identity)
	if !strings.HasPrefix(state, statePrefix) {
		return start(ctx, owner, handler).wait(ctx)
	}
	c := take(state, owner)
	if c == nil {
		return reply{err: errLost}
	}
	if answer == nil {
		return c.park(ctx, c.asked)
	}
	c.asked.answer <- answer
	return c.wait(ctx)
}

func start(ctx context.Context, owner [sha256.Size]byte, handler func(context.Context) (any, error)) *call {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &call{owner: owner, questions: make(chan question), done: make(chan reply, 1), cancelled: ctx.Done(), cancel: cancel}
	go func() {
		var r reply
		defer func() {
			r.panicked = recover()
			c.done <- r
			cancel()
		}()
		r.result, r.err = handler(context.WithValue(ctx, callKey{}, c))
	}()
	return c
}

func (c *call) wait(ctx context.Context) reply {
	defer context.AfterFunc(ctx, c.cancel)()
	select {
	case q := <-c.questions:
		return c.park(ctx, q)
	case r := <-c.done:
		if r.panicked != nil {
			panic(r.panicked)
		}
		return r
	}
}

func (c *call) park(ctx context.Context, q question) reply {
	state := statePrefix + rand.Text()
	parkedMu.Lock()
	isFull := len(parked) >= maxParked
	if !isFull {
		c.asked, parked[state] = q, c
		c.expiry = time.AfterFunc(parkedFor, func() {
			if take(state, c.owner) != nil {
				c.cancel()
			}
		})
	}
	parkedMu.Unlock()
	if isFull {
		q.answer <- errBusy
		return c.wait(ctx)
	}
	return reply{question: q.request, state: state}
}

func take(state string, owner [sha256.Size]byte) *call {
	parkedMu.Lock()
	defer parkedMu.Unlock()
	c := parked[state]
	if c == nil || c.owner != owner {
		return nil
	}
	delete(parked, state)
	c.expiry.Stop()
	return c
}
