package wire

import (
	"testing"

	"qwenaudio/internal/api"
)

func TestAnOutboxCutsOffOnlyAReaderThatFallsBehind(t *testing.T) {
	event, cut := api.Event{Task: &api.Task{Result: string(make([]byte, 1<<20))}}, make(chan struct{})
	outbox := NewOutbox(4<<20, func() { close(cut) })
	outbox.Push(event)
	read := 0
	for range outbox.All(t.Context()) {
		if read++; read < 100 {
			outbox.Push(event)
			continue
		}
		for range 100 {
			outbox.Push(event)
		}
	}
	if <-cut; read != 100 {
		t.Errorf("%d events were read", read)
	}
}
