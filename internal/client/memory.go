package client

import (
	"context"
	"net/http"
	"strconv"

	"qwenaudio/internal/api"
)

// Memory reads the documents and lists.
func (g *Gateway) Memory(ctx context.Context) (api.Memory, error) {
	return fetch[api.Memory](ctx, g, http.MethodGet, api.MemoryPath, nil)
}

// EditMemory makes one change.
func (g *Gateway) EditMemory(ctx context.Context, edit api.MemoryEdit) (api.MemoryChange, error) {
	return fetch[api.MemoryChange](ctx, g, http.MethodPatch, api.MemoryPath, edit)
}

// ChangeList adds to, removes from, clears or drops a list.
func (g *Gateway) ChangeList(ctx context.Context, request api.ListRequest) (api.ListResult, error) {
	return fetch[api.ListResult](ctx, g, http.MethodPost, api.MemoryPath+"/lists", request)
}

// MemoryChanges is the history, newest first.
func (g *Gateway) MemoryChanges(ctx context.Context) ([]api.MemoryChange, error) {
	list, err := fetch[struct{ Changes []api.MemoryChange }](ctx, g, http.MethodGet, api.MemoryPath+"/changes", nil)
	return list.Changes, err
}

// UndoMemory reverts one change, and returns the change that did so.
func (g *Gateway) UndoMemory(ctx context.Context, id int) (api.MemoryChange, error) {
	return fetch[api.MemoryChange](ctx, g, http.MethodPost, api.MemoryPath+"/changes/"+strconv.Itoa(id)+"/undo", nil)
}

// SeeMemory notes that the user has looked, so that nothing so far is new.
func (g *Gateway) SeeMemory(ctx context.Context) error {
	return g.Call(ctx, http.MethodPost, api.MemoryPath+"/seen", nil, nil)
}

// EraseMemory removes edit.Old for good: from its document or list, the history, the daily notes and the index.
func (g *Gateway) EraseMemory(ctx context.Context, edit api.MemoryEdit) (api.Erasure, error) {
	return fetch[api.Erasure](ctx, g, http.MethodPost, api.MemoryPath+"/erase", edit)
}

// ProposeTidying drafts a shorter form of a document, and writes nothing.
func (g *Gateway) ProposeTidying(ctx context.Context, document string) (api.Tidying, error) {
	return fetch[api.Tidying](ctx, g, http.MethodPost, api.MemoryPath+"/tidy", api.Tidying{Document: document})
}

// AcceptTidying writes a proposal, unless its document has changed since.
func (g *Gateway) AcceptTidying(ctx context.Context, tidying api.Tidying) (api.MemoryChange, error) {
	return fetch[api.MemoryChange](ctx, g, http.MethodPut, api.MemoryPath+"/tidy", tidying)
}
