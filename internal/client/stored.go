package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"qwenaudio/internal/api"
)

// conversationPath escapes dots too, since ".." is an id like any other.
func conversationPath(id string) string {
	return api.ConversationsPath + "/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}

// Conversations lists the stored ones, the last added to first.
func (g *Gateway) Conversations(ctx context.Context) ([]api.Conversation, error) {
	list, err := fetch[struct{ Conversations []api.Conversation }](ctx, g, http.MethodGet, api.ConversationsPath, nil)
	return list.Conversations, err
}

// Transcript is all the messages of a stored conversation.
func (g *Gateway) Transcript(ctx context.Context, id string) (api.Transcript, error) {
	return fetch[api.Transcript](ctx, g, http.MethodGet, conversationPath(id), nil)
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

// DeleteConversation removes a conversation, its attachments and its summaries for good. One that is open refuses.
func (g *Gateway) DeleteConversation(ctx context.Context, id string) error {
	return g.Call(ctx, http.MethodDelete, conversationPath(id), nil, nil)
}

// Recall searches daily notes, conversations and task results, best match first.
func (g *Gateway) Recall(ctx context.Context, query string) ([]api.Recollection, error) {
	found, err := g.Search(ctx, api.Search{Words: query})
	return found.Results, err
}

// Search is Recall within limits.
func (g *Gateway) Search(ctx context.Context, search api.Search) (api.Recollections, error) {
	query := url.Values{"q": {search.Words}, "kind": {search.Kind}, "from": {search.From}, "to": {search.To}, "limit": {strconv.Itoa(search.Limit)}}
	return fetch[api.Recollections](ctx, g, http.MethodGet, api.RecallPath+"?"+query.Encode(), nil)
}
