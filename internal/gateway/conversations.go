package gateway

import (
	"log/slog"
	"sync"

	"qwenaudio/internal/approval"
	"qwenaudio/session"
)

// conversations keeps each conversation open for as long as it has a client.
type conversations struct {
	dir  string
	desk *approval.Desk
	log  *slog.Logger

	mu   sync.Mutex
	open map[string]*conversation
}

type conversation struct {
	*session.Session
	clients int
}

func newConversations(dir string, desk *approval.Desk, log *slog.Logger) *conversations {
	return &conversations{dir: dir, desk: desk, log: log, open: map[string]*conversation{}}
}

// enter opens a conversation, or shares it. The caller must call leave.
func (c *conversations) enter(id string) (*session.Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[id] == nil {
		opened, err := session.Open(c.dir, id, c.desk, c.log)
		if err != nil {
			return nil, err
		}
		c.open[id] = &conversation{Session: opened}
	}
	c.open[id].clients++
	return c.open[id].Session, nil
}

// leave returns the conversation if that was its last client.
func (c *conversations) leave(id string) (exchanges []session.Exchange, ended bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[id].clients--; c.open[id].clients > 0 {
		return nil, false
	}
	defer delete(c.open, id)
	return c.open[id].Close(), true // under the lock, so that it is stored before anyone reopens it
}

// whileClosed runs f, during which nobody can open the conversation. It reports false, and does not, if it is open.
func (c *conversations) whileClosed(id string, f func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[id] == nil {
		f()
	}
	return c.open[id] == nil
}
