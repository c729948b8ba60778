package gateway

import (
	"log/slog"
	"sync"

	"qwenaudio/session"
)

// conversations keeps each conversation open for as long as it has a client.
type conversations struct {
	dir string
	log *slog.Logger

	mu   sync.Mutex
	open map[string]*conversation
}

type conversation struct {
	*session.Session
	clients int
}

func newConversations(dir string, log *slog.Logger) *conversations {
	return &conversations{dir: dir, log: log, open: map[string]*conversation{}}
}

// enter opens a conversation, or shares it. The caller must call leave.
func (c *conversations) enter(id string) (*session.Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[id] == nil {
		opened, err := session.Open(c.dir, id, c.log)
		if err != nil {
			return nil, err
		}
		c.open[id] = &conversation{Session: opened}
	}
	c.open[id].clients++
	return c.open[id].Session, nil
}

func (c *conversations) leave(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[id].clients--; c.open[id].clients == 0 {
		c.open[id].Close() // under the lock, so that it is stored before anyone reopens it
		delete(c.open, id)
	}
}
