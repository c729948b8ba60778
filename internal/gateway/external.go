package gateway

import (
	"context"
	"net/http"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

type externalFeature struct{}

func (g *gateway) openExternal() *externalFeature { return &externalFeature{} }

func (*externalFeature) routes(*http.ServeMux) {}

func (*externalFeature) tools(context.Context, world) tools.Set { return nil }

func (*externalFeature) warm() bool { return false }

func (*externalFeature) close() {}

// join starts a client's tool servers without waiting, and tells it of their state until ctx ends.
func (*externalFeature) join(context.Context, world, func(api.Event)) {}
