package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"qwenaudio/internal/api"
	"qwenaudio/memory/recall"
	"qwenaudio/session"
)

func (f *recallFeature) routes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+api.ConversationsPath, f.serveList)
	mux.HandleFunc("GET "+api.ConversationsPath+"/{id}", f.serveTranscript)
	mux.HandleFunc("GET "+api.ConversationsPath+"/{id}/markdown", f.serveMarkdown)
	mux.HandleFunc("DELETE "+api.ConversationsPath+"/{id}", f.serveDelete)
	mux.HandleFunc("GET "+api.RecallPath, f.serveSearch)
}

func (f *recallFeature) serveSearch(w http.ResponseWriter, r *http.Request) {
	asked, world := r.URL.Query(), f.g.worldOf(r)
	limit, err := strconv.Atoi(cmp.Or(asked.Get("limit"), "0"))
	if err != nil {
		refuse(w, http.StatusBadRequest, errors.New("the limit must be a whole number"))
		return
	}
	search := api.Search{Words: asked.Get("q"), Kind: asked.Get("kind"), From: asked.Get("from"), To: asked.Get("to"), Limit: limit}
	switch found, err := f.search(r.Context(), world, recall.Query{Search: search, Zone: world.zone}); {
	case errors.Is(err, recall.ErrBadQuery):
		refuse(w, http.StatusBadRequest, err)
	case err != nil:
		refuse(w, http.StatusInternalServerError, err)
	default:
		reply(w, http.StatusOK, found)
	}
}

func (f *recallFeature) serveList(w http.ResponseWriter, _ *http.Request) {
	list, err := session.ListStored(f.g.conversations.dir)
	if err != nil {
		refuse(w, http.StatusInternalServerError, err)
		return
	}
	reply(w, http.StatusOK, struct {
		Conversations []api.Conversation `json:"conversations"`
	}{list})
}

// storedOf reports false if it has refused the request.
func (f *recallFeature) storedOf(w http.ResponseWriter, r *http.Request) (session.Stored, bool) {
	stored, err := session.ReadStored(f.g.conversations.dir, r.PathValue("id"))
	if err == nil && len(stored.Exchanges) == 0 {
		err = session.ErrNotStored
	}
	if err != nil {
		refuseStored(w, r, err)
	}
	return stored, err == nil
}

func refuseStored(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, session.ErrNotStored) {
		refuse(w, http.StatusNotFound, fmt.Errorf("%w %.100q: `qwenaudio conversations` lists them", err, r.PathValue("id")))
	} else {
		refuse(w, http.StatusInternalServerError, err)
	}
}

func (f *recallFeature) serveTranscript(w http.ResponseWriter, r *http.Request) {
	stored, ok := f.storedOf(w, r)
	if !ok {
		return
	}
	transcript := api.Transcript{ID: stored.ID, Title: stored.Title(), Directory: stored.Directory, CreatedAt: stored.CreatedAt, Messages: []api.Message{}}
	for _, exchange := range stored.Exchanges {
		transcript.Messages = append(transcript.Messages, exchange.Messages()...)
	}
	reply(w, http.StatusOK, transcript)
}

func (f *recallFeature) serveMarkdown(w http.ResponseWriter, r *http.Request) {
	if stored, ok := f.storedOf(w, r); ok {
		w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
		_, _ = io.WriteString(w, stored.Markdown(f.g.worldOf(r).zone)) // the caller may have gone
	}
}

func (f *recallFeature) serveDelete(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	var err error
	if !f.g.conversations.whileClosed(id, func() { err = session.DeleteStored(f.g.conversations.dir, id) }) {
		refuse(w, http.StatusConflict, errors.New("that conversation is open: leave it with /new, or quit its client, and then delete it"))
		return
	}
	if err != nil {
		refuseStored(w, r, err)
		return
	}
	err = f.g.memory.store(f.g.worldOf(r)).DropSummaries(id)
	if err = errors.Join(err, f.index.Purge(context.WithoutCancel(r.Context()))); err != nil {
		refuse(w, http.StatusInternalServerError, fmt.Errorf("the conversation is deleted, but its words may be left in the daily notes or the index: %w", err))
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
