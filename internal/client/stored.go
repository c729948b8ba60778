package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"qwenaudio/internal/api"
)

func conversationPath(id string) string { return api.ConversationsPath + "/" + url.PathEscape(id) }

// Conversations lists the stored ones, the last added to first.
func (g *Gateway) Conversations(ctx context.Context) ([]api.Conversation, error) {
	list, err := fetch[struct{ Conversations []api.Conversation }](ctx, g, http.MethodGet, api.ConversationsPath, nil)
	return list.Conversations, err
}

// ExportConversation is a conversation as Markdown.
func (g *Gateway) ExportConversation(ctx context.Context, id string) (string, error) {
	reply, err := g.Open(ctx, http.MethodGet, conversationPath(id)+"/markdown", nil)
	if err != nil {
		return "", err
	}
	defer reply.Close()
	markdown, err := io.ReadAll(reply)
	return string(markdown), err
}

// DeleteConversation removes a conversation and its attachments for good. One that is open refuses.
func (g *Gateway) DeleteConversation(ctx context.Context, id string) error {
	return g.Call(ctx, http.MethodDelete, conversationPath(id), nil, nil)
}

// Recall searches daily notes, conversations and task results, best match first.
func (g *Gateway) Recall(ctx context.Context, query string) ([]api.Recollection, error) {
	list, err := fetch[struct{ Results []api.Recollection }](ctx, g, http.MethodGet, api.RecallPath+"?"+url.Values{"q": {query}}.Encode(), nil)
	return list.Results, err
}
