package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

func (f *recallFeature) routes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+api.ConversationsPath, f.serveList)
	mux.HandleFunc("GET "+api.ConversationsPath+"/{id}", f.serveTranscript)
	mux.HandleFunc("GET "+api.ConversationsPath+"/{id}/markdown", f.serveMarkdown)
	mux.HandleFunc("DELETE "+api.ConversationsPath+"/{id}", f.serveDelete)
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
	w.WriteHeader(http.StatusNoContent)
}
