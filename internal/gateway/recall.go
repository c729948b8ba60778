package gateway

import (
	"context"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

type recallFeature struct{ g *gateway }

func (g *gateway) openRecall() *recallFeature { return &recallFeature{g} }

func (*recallFeature) tools(context.Context, world) tools.Set { return nil }

func (*recallFeature) warm() bool { return false }

func (*recallFeature) close() {}

// observe is told of every event that is published, and must not wait.
func (*recallFeature) observe(api.Event) {}

// erase returns once nothing that holds the text can be recalled, or is left in the index.
func (*recallFeature) erase(context.Context, world, string) error { return nil }
