package gateway

import (
	"cmp"
	"context"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session"
	"qwenaudio/session/local"
	"qwenaudio/session/realtime"
)

func (g *gateway) newVoice(settings config.Values, locale string) session.Voice {
	if settings.Provider() == config.Local {
		return local.New(g.engines, settings, locale)
	}
	return realtime.New(settings, g.Log)
}

// withChoice applies the model and voice that the client picked in mid-conversation.
func withChoice(settings config.Values, hello *api.Hello) config.Values {
	model, voice := hello.RealtimeModel, hello.RealtimeVoice
	provider := realtime.ProviderOf(model)
	if model != "" && config.ProviderNamed(model) == model { // not an alias: "qwen" is an Ollama model too
		provider, model = model, ""
	}
	settings = settings.WithProvider(cmp.Or(provider, config.ProviderNamed(hello.RealtimeProvider), settings.Provider()))
	set := func(value string, names ...*config.Setting) {
		for _, setting := range names {
			if value != "" {
				settings[setting.Name] = value
			}
		}
	}
	switch {
	case settings.Provider() != config.Local:
		set(model, config.RealtimeModel)
		set(voice, config.RealtimeVoice, config.OmniVoice)
		return settings
	case settings.Get(config.LLMBaseURL) != "":
		set(model, config.LLMModel)
	default:
		set(model, config.LocalModels)
	}
	// Speakers are called "af_heart" or "3"; voices "en_US-john-medium" or "kokoro".
	if !strings.ContainsAny(voice, "-/") && strings.ContainsAny(voice, "_0123456789") {
		set(voice, config.LocalSpeaker)
	} else {
		set(voice, config.LocalVoice)
	}
	return settings
}

// consult has the model of a world's voice answer in writing, so the text goes nowhere that the conversation does not.
func (g *gateway) consult(ctx context.Context, w world, role, instructions, text string) (string, error) {
	voice := g.newVoice(w.settings, w.locale)
	defer voice.Close()
	return session.Consult(ctx, voice, session.Turn{Instructions: instructions, Text: text}, g.recordUsage(role, w.settings.Provider()))
}
