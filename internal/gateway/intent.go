package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/session"
	"qwenaudio/session/intent"
	"qwenaudio/session/local"
)

// conversingVoice is newVoice for a user's own turns. pending lists the requests that their words may settle.
func (g *gateway) conversingVoice(w world, sessionID string, pending func() []api.Authorization) session.Voice {
	voice := g.newVoice(w.settings, w.locale)
	if onDevice, ok := voice.(*local.Voice); ok {
		onDevice.Scene = func() intent.Scene {
			documents, _ := w.documents() // the conversation warns of a bad file
			return intent.Scene{
				Now: time.Now().In(w.zone), Documents: documents, Approval: len(pending()) > 0,
				Lists: func() []string { return g.listNames(w) },
				Items: func(list string) []string { return g.itemsOn(w, list) },
				Tasks: func() []api.Task { return g.unfinishedNear(w, sessionID) },
			}
		}
	}
	return voice
}

func (g *gateway) listNames(w world) []string {
	lists, _ := g.memory.store(w).Lists() // the tool reports a bad file
	return memory.Names(slices.SortedStableFunc(slices.Values(lists), func(a, b memory.List) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) }))
}

func (g *gateway) itemsOn(w world, name string) []string {
	lists, _ := g.memory.store(w).Lists() // likewise
	if at := slices.Index(memory.Names(lists), name); at >= 0 {
		return lists[at].Texts()
	}
	return nil
}

func (g *gateway) unfinishedNear(w world, sessionID string) []api.Task {
	all, _ := g.tasks.manager.List(agent.Filter{}) // likewise
	near := g.near(w, sessionID)
	return slices.DeleteFunc(all.Tasks, func(task api.Task) bool {
		return task.Status.Ended() || task.Status != api.StatusScheduled && !near(task)
	})
}

func (g *gateway) serveDryRun(w http.ResponseWriter, r *http.Request) {
	var asked api.DryRequest
	if !readBody(w, r, &asked) {
		return
	}
	if asked.Text = strings.TrimSpace(asked.Text); asked.Text == "" || utf8.RuneCountInString(asked.Text) > api.MaxTextRunes {
		refuse(w, http.StatusBadRequest, fmt.Errorf("the request must have from 1 to %d characters", api.MaxTextRunes))
		return
	}
	world := g.worldOf(r)
	voice := g.conversingVoice(world, "", func() []api.Authorization { return nil })
	defer voice.Close()
	documents, _ := world.documents() // as in a conversation, what can be read is used
	turn := session.Turn{Text: asked.Text, Instructions: session.Instructions(documents), Tools: g.tools(r.Context(), world)}
	intended, err := session.Rehearse(r.Context(), voice, turn, g.recordUsage("voice", world.settings.Provider()))
	if err != nil {
		refuse(w, http.StatusBadGateway, err)
		return
	}
	reply(w, http.StatusOK, intended)
}
