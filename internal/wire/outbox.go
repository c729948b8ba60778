package wire

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"

	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
)

// An Outbox holds events for a reader that may be slow, so that their sender never waits.
type Outbox struct {
	events   *queue.Queue[api.Event]
	room     atomic.Int64
	overflow func()
}

// NewOutbox holds about limit bytes. Past that it drops everything, takes no more, and calls cutOff.
func NewOutbox(limit int64, cutOff func()) *Outbox {
	o := &Outbox{events: queue.New[api.Event]()}
	o.room.Store(limit)
	o.overflow = sync.OnceFunc(func() {
		o.events.Close()
		o.events.Drain()
		go cutOff()
	})
	return o
}

// Push adds an event, unless the outbox is closed.
func (o *Outbox) Push(event api.Event) {
	if o.room.Add(-weight(event)) < 0 {
		o.overflow()
		return
	}
	o.events.Push(event)
}

// Close says that nothing more follows.
func (o *Outbox) Close() { o.events.Close() }

// All yields the events in order, until the outbox is closed and empty, or ctx is done.
func (o *Outbox) All(ctx context.Context) iter.Seq[api.Event] {
	return func(yield func(api.Event) bool) {
		for event := range o.events.All(ctx) {
			if !yield(event) {
				return
			}
			o.room.Add(weight(event))
		}
	}
}

// weight is about how many bytes an event keeps in memory.
func weight(event api.Event) int64 {
	const envelope = 1 << 10
	size := envelope + len(event.Audio) + len(event.Content) + len(event.Text) + len(event.Message)
	for _, part := range event.Parts {
		size += len(part.Text) + len(part.URL)
	}
	size += weightOfMessages(event.Messages) + weightOfCitations(event.Citations)
	if task := event.Task; task != nil {
		size += envelope + len(task.Objective) + len(task.Words) + len(task.Result)
	}
	if event.Permission != nil {
		size += len(event.Permission.Summary)
	}
	if event.Item != nil {
		size += len(event.Item.Content)
	}
	if event.Context != nil {
		size += len(event.Context.Summary) + weightOfMessages(event.Context.Messages)
	}
	return int64(size)
}

func weightOfMessages(messages []api.Message) (size int) {
	const envelope = 160
	for _, message := range messages {
		size += envelope + len(message.Content) + weightOfCitations(message.Citations)
	}
	return size
}

func weightOfCitations(citations []api.Citation) (size int) {
	for _, citation := range citations {
		size += len(citation.Snippet) + len(citation.Text)
	}
	return size
}
