package gateway

import (
	"errors"
	"net/http"
	"strconv"

	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/memory"
	"qwenaudio/session/tools/recollect"
)

func (m *memoryFeature) routes(routes *http.ServeMux) {
	you := memory.Origin{Author: api.ByUser}
	routes.Handle("GET "+api.MemoryPath, memoryRoute(m, func(c memoryCall, _ struct{}) (any, error) { return c.Memory() }))
	routes.Handle("PATCH "+api.MemoryPath, memoryRoute(m, func(c memoryCall, edit api.MemoryEdit) (any, error) { return c.Edit(edit, you) }))
	routes.Handle("POST "+api.MemoryPath+"/lists", memoryRoute(m, func(c memoryCall, request api.ListRequest) (any, error) { return c.ChangeList(request, you) }))
	routes.Handle("GET "+api.MemoryPath+"/changes", memoryRoute(m, serveMemoryChanges))
	routes.Handle("POST "+api.MemoryPath+"/changes/{id}/undo", memoryRoute(m, serveMemoryUndo))
	routes.Handle("POST "+api.MemoryPath+"/seen", memoryRoute(m, func(c memoryCall, none struct{}) (any, error) { return none, c.See() }))
	routes.Handle("POST "+api.MemoryPath+"/erase", memoryRoute(m, m.serveErase))
	routes.Handle("POST "+api.MemoryPath+"/tidy", memoryRoute(m, m.serveTidy))
	routes.Handle("PUT "+api.MemoryPath+"/tidy", memoryRoute(m, func(c memoryCall, tidying api.Tidying) (any, error) { return c.AcceptTidying(tidying) }))
}

// A memoryCall is a request, with its caller's memory.
type memoryCall struct {
	*memory.Store
	request *http.Request
	world   world
}

// memoryRoute reads a Body, unless that is the empty struct, and words the answer or the refusal.
func memoryRoute[Body any](m *memoryFeature, serve func(memoryCall, Body) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body Body
		if _, none := any(body).(struct{}); !none && !readBody(w, r, &body) {
			return
		}
		world := m.g.worldOf(r)
		if answer, err := serve(memoryCall{m.store(world), r, world}, body); err != nil {
			reply(w, memoryStatus(err), api.Failure{Error: err.Error(), Code: string(memory.CodeOf(err))})
		} else {
			reply(w, http.StatusOK, answer)
		}
	}
}

func memoryStatus(err error) int {
	switch code := memory.CodeOf(err); {
	case code == memory.NotFound:
		return http.StatusNotFound
	case code == memory.Full:
		return http.StatusInsufficientStorage
	case code == memory.Ambiguous || code == memory.Stale || errors.Is(err, safefile.ErrBusy):
		return http.StatusConflict
	case code != "":
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func serveMemoryChanges(c memoryCall, _ struct{}) (any, error) {
	changes, err := c.Changes()
	return map[string][]api.MemoryChange{"changes": changes}, err
}

func serveMemoryUndo(c memoryCall, _ struct{}) (any, error) {
	id, _ := strconv.Atoi(c.request.PathValue("id")) // there is no change 0
	return c.Undo(id)
}

func (m *memoryFeature) serveErase(c memoryCall, edit api.MemoryEdit) (any, error) {
	erasure, err := recollect.Erase(c.request.Context(), c.Store, m.g.recall.index, m.g.conversations.dir, edit)
	if memory.CodeOf(err) == "" {
		// Clients learn that memory has changed, but not what it held.
		m.g.publish(api.Event{Type: api.MemoryChanged, Change: &api.MemoryChange{Document: edit.Document, List: edit.List, Author: api.ByUser}})
	}
	return erasure, err
}

// serveTidy falls back on the voice's model, which reads the documents at every turn anyway.
func (m *memoryFeature) serveTidy(c memoryCall, tidying api.Tidying) (any, error) {
	model := m.model(c.world, "tidying")
	if model == nil {
		model = m.voiceModel(c.world, "tidying")
	}
	return c.ProposeTidying(c.request.Context(), tidying.Document, model)
}
