// Package realtime is the voice that runs at a speech service, over a WebSocket.
package realtime

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"qwenaudio/config"
	"qwenaudio/session"
)

// A Voice is one client's line to a speech service.
type Voice struct{}

// New connects to nothing yet.
func New(config.Values, *slog.Logger) *Voice { return &Voice{} }

// ProviderOf is the provider that serves model; empty if unknown.
func ProviderOf(model string) string {
	switch {
	case strings.HasPrefix(model, "qwen") && strings.Contains(model, "realtime"):
		return config.DashScope
	case strings.HasPrefix(model, "gpt-"):
		return config.OpenAI
	}
	return ""
}

// Ready connects ahead.
func (v *Voice) Ready(context.Context, session.Turn) (session.Description, error) {
	return session.Description{}, errors.ErrUnsupported
}

// Run takes one turn.
func (v *Voice) Run(context.Context, session.Turn) error { return errors.ErrUnsupported }

// Close hangs up.
func (v *Voice) Close() {}
