// Package queue is a first-in, first-out queue whose producer never waits.
package queue

import (
	"context"
	"sync"
)

// A Queue delivers every item, in order, to one consumer. It is unbounded, so
// whoever pushes must limit how much.
type Queue[T any] struct {
	mu     sync.Mutex
	items  []T
	closed bool
	wake   chan struct{}
}

// New returns an empty queue.
func New[T any]() *Queue[T] { return &Queue[T]{wake: make(chan struct{}, 1)} }

// Push adds an item, unless the queue is closed.
func (q *Queue[T]) Push(item T) {
	q.mu.Lock()
	if !q.closed {
		q.items = append(q.items, item)
	}
	q.mu.Unlock()
	q.signal()
}

// Close says that nothing more follows. What is queued is still delivered.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.signal()
}

// Take waits for items and returns all that are queued. It returns none once
// the queue is closed and empty, or ctx is done.
func (q *Queue[T]) Take(ctx context.Context) []T {
	for ctx.Err() == nil {
		if items, closed := q.drain(); len(items) > 0 || closed {
			return items
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
		}
	}
	return nil
}

// Drain returns what is queued, without waiting.
func (q *Queue[T]) Drain() []T {
	items, _ := q.drain()
	return items
}

func (q *Queue[T]) drain() (items []T, closed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	items, q.items = q.items, nil
	return items, q.closed
}

// All yields each item until the queue is closed and empty, or ctx is done.
func (q *Queue[T]) All(ctx context.Context) func(yield func(T) bool) {
	return func(yield func(T) bool) {
		for items := q.Take(ctx); len(items) > 0; items = q.Take(ctx) {
			for _, item := range items {
				if ctx.Err() != nil || !yield(item) {
					return
				}
			}
		}
	}
}

func (q *Queue[T]) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
