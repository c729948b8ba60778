package gateway

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"time"
	_ "time/tzdata" // a client's zone must be known even where the system has no tables

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/session"
)

// A world is where one client's turns, tasks and memory edits run.
type world struct {
	settings    config.Values
	environment map[string]string
	// directory is where the client was started; empty if that is not on this machine.
	directory string
	locale    string
	zone      *time.Location
}

// newWorld believes a client on the private socket. Any other gets the gateway's own settings.
func (g *gateway) newWorld(told api.World, private bool) world {
	w := world{settings: g.Config.Values, environment: g.Config.Environment, locale: cmp.Or(told.Locale, config.Locale()), zone: time.Local}
	if zone, err := time.LoadLocation(cmp.Or(told.TimeZone, "Local")); err == nil {
		w.zone = zone
	}
	if private {
		w.directory = told.WorkingDirectory
	}
	if private && told.Settings != nil {
		w.settings, w.environment = told.Settings, told.Environment
	}
	return w
}

// ownWorld is for work that no client asked for.
func (g *gateway) ownWorld() world { return g.newWorld(api.World{}, false) }

// worldOf is the world of an HTTP request.
func (g *gateway) worldOf(r *http.Request) world {
	var told api.World
	encoded, _ := base64.StdEncoding.DecodeString(r.Header.Get(api.WorldHeader))
	_ = json.Unmarshal(encoded, &told) // other programs send none
	return g.newWorld(told, isPrivate(r))
}

// recordUsage notes the calls of a model in a role, such as "voice".
func (g *gateway) recordUsage(role, provider string) func(model string, tokens usage.Tokens) {
	return func(model string, tokens usage.Tokens) {
		call := usage.Call{At: time.Now().UTC(), Role: role, Provider: provider, Model: model, Tokens: tokens}
		if err := usage.Record(g.Config.Dirs.Usage(), call); err != nil {
			g.Log.Warn("usage.record_failed", "message", err)
		}
	}
}

// consult has the model of a world's voice answer in writing, so the text goes nowhere that the conversation does not.
func (g *gateway) consult(ctx context.Context, w world, role, instructions, text string) (string, error) {
	voice := g.newVoice(w.settings, w.locale)
	defer voice.Close()
	return session.Consult(ctx, voice, session.Turn{Instructions: instructions, Text: text}, g.recordUsage(role, w.settings.Provider()))
}
