package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/models"
	"qwenaudio/session"
	"qwenaudio/session/local"
	"qwenaudio/session/realtime"
)

// ConnectLimit is how long Connect waits.
const ConnectLimit = 15 * time.Second

// Connect tries the voice's service with its key, and returns the name of what answered. A cloud voice
// opens a session and says nothing; the user's own language model is asked for one token. With neither, nothing is tried.
func Connect(ctx context.Context, settings config.Values) (answered string, err error) {
	ctx, cancel := context.WithTimeout(ctx, ConnectLimit)
	defer cancel()
	switch {
	case settings.Provider() != config.Local:
		answered, err = openSession(ctx, settings)
	case settings.Get(config.LLMBaseURL) != "":
		answered, err = askEndpoint(ctx, settings)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("the voice's service did not answer in time: check its address, the network and %s", config.HTTPSProxy.Name)
	}
	return answered, err
}

func openSession(ctx context.Context, settings config.Values) (string, error) {
	voice := realtime.New(settings, slog.New(slog.DiscardHandler))
	defer voice.Close()
	described, err := voice.Ready(ctx, session.Turn{Instructions: "Say nothing.", Scripted: true, Reporter: unreported{}})
	return fmt.Sprintf("%s (%s)", described.Label, described.Model), err
}

// unreported takes the one report that getting ready can make.
type unreported struct{ session.Reporter }

func (unreported) Reconnecting(bool) {}

func askEndpoint(ctx context.Context, settings config.Values) (string, error) {
	endpoint := llm.Endpoint{BaseURL: settings.Get(config.LLMBaseURL), APIKey: settings.Get(config.LLMKey), Model: settings.Get(config.LLMModel), Network: settings.Network()}
	if endpoint.Model == "" {
		return "", fmt.Errorf("%s names no model: set %s", config.LLMBaseURL.Name, config.LLMModel.Name)
	}
	_, err := endpoint.Stream(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hi"}}, MaxTokens: 1}, nil)
	return endpoint.Model, err
}

// Provider checks that the voice's service takes the key.
func Provider(ctx context.Context, settings config.Values) []Finding {
	switch answered, err := Connect(ctx, settings); {
	case err != nil && settings.Provider() == config.Local:
		return []Finding{faultf("%v", err).fix("check that the server runs, and %s, %s and %s", config.LLMBaseURL.Name, config.LLMModel.Name, config.LLMKey.Name).ownFix()}
	case err != nil:
		return []Finding{faultf("%v", err).fix("check the settings that `qwenaudio config show voice` lists").ownFix()}
	case answered == "":
		return []Finding{okf("the local voice, which needs no key")}
	default:
		return []Finding{okf("%s answers", answered)}
	}
}

// Models checks that the local voice's models and engines are installed. It loads none.
func Models(settings config.Values, locale string) []Finding {
	if settings.Provider() != config.Local {
		return []Finding{okf("a cloud voice needs none")}
	}
	store := local.Store(settings, io.Discard)
	switch kit, err := store.Resolve(local.Choice(settings, locale)); {
	case errors.Is(err, models.ErrMissing):
		return []Finding{faultf("%v", err).fix("run `qwenaudio models pull`").ownFix()}
	case err != nil:
		return []Finding{faultf("%v", err).fix("check the settings that `qwenaudio config show local` lists").ownFix()}
	case kit.Trial && kit.LLM != "":
		return []Finding{notef("the set %s is installed, but is only for trying things out", kit.Set).fix("choose a larger one from `qwenaudio models`")}
	default:
		return []Finding{okf("the set %s is installed in %s", kit.Set, store.Dir())}
	}
}
