package client

import (
	"context"
	"net/http"
	"net/url"

	"qwenaudio/internal/api"
)

// Permissions lists the requests that wait for the user, oldest first.
func (g *Gateway) Permissions(ctx context.Context) ([]api.Authorization, error) {
	list, err := fetch[struct{ Permissions []api.Authorization }](ctx, g, http.MethodGet, api.PermissionsPath, nil)
	return list.Permissions, err
}

// Decide settles a request. If it was settled before, the answer has that first decision.
func (g *Gateway) Decide(ctx context.Context, id string, decision api.Decision) (api.Authorization, error) {
	return fetch[api.Authorization](ctx, g, http.MethodPost, api.PermissionsPath+"/"+url.PathEscape(id), api.Verdict{Decision: decision})
}
