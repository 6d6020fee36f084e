// Copyright 2026 The Depot Authors.

package mcpcompat

import (
	"crypto/sha256"
	"net/http"
	"sync"
)

const maxClients = 10000

// clients stands in for the handshake, which protocol revision 2026-07-28 does not have.
type clients struct {
	mu   sync.Mutex
	seen map[[sha256.Size]byte]*sync.Once
}

// greet runs hook when a client discovers the server, or else at its first request.
func (c *clients) greet(method, name string, header http.Header, hook func()) {
	key := sha256.Sum256([]byte(name + "\n" + header.Get("Authorization") + "\n" + header.Get("X-Api-Key")))
	c.mu.Lock()
	if c.seen == nil || len(c.seen) >= maxClients {
		c.seen = map[[sha256.Size]byte]*sync.Once{}
	}
	if c.seen[key] == nil || method == "server/discover" {
		c.seen[key] = new(sync.Once)
	}
	once := c.seen[key]
	c.mu.Unlock()
	once.Do(hook)
}
