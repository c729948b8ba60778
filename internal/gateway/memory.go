package gateway

import (
	"context"
	"net/http"

	"qwenaudio/session"
	"qwenaudio/session/tools"
)

type memoryFeature struct{}

func (g *gateway) openMemory() *memoryFeature { return &memoryFeature{} }

func (*memoryFeature) routes(*http.ServeMux) {}

func (*memoryFeature) tools(context.Context, world) tools.Set { return nil }

func (*memoryFeature) warm() bool { return false }

func (*memoryFeature) close() {}

// conversationBegan is called when a client connects to a conversation.
func (*memoryFeature) conversationBegan(world, string) {}

// conversationEnded is called when its last client has left, and must not wait.
func (*memoryFeature) conversationEnded(world, string, []session.Exchange) {}

// noteSummary adds a conversation's summary to today's note.
func (*memoryFeature) noteSummary(_ world, _, _ string) error { return nil }
