package gateway

import (
	"context"
	"net/http"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

type recallFeature struct{}

func (g *gateway) openRecall() *recallFeature { return &recallFeature{} }

func (*recallFeature) routes(*http.ServeMux) {}

func (*recallFeature) tools(context.Context, world) tools.Set { return nil }

func (*recallFeature) warm() bool { return false }

func (*recallFeature) close() {}

// observe is told of every event that is published, and must not wait.
func (*recallFeature) observe(api.Event) {}

// erase returns once nothing that holds the text can be recalled, or is left in the index.
func (*recallFeature) erase(context.Context, world, string) error { return nil }
