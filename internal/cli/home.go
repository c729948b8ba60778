package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"qwenaudio/agent/backend"
	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/doctor"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/models"
	"qwenaudio/internal/onboard"
	"qwenaudio/internal/usage"
	"qwenaudio/session/local"
	"qwenaudio/session/realtime"
	"qwenaudio/tui/settings"
)

// A screenHome is this machine, as the Settings view and the first run see it.
type screenHome struct {
	started *config.Config
	gateway *client.Gateway
	devices *audio.Devices
}

func (h screenHome) Reload() *config.Config { return checkUses(h.started.Reload()) }

func (h screenHome) Save(key, value string) error {
	_, err := saveSetting(h.started, key, value)
	return err
}

func (h screenHome) Usage() ([]usage.Total, error) { return usage.Totals(h.started.Dirs.Usage()) }

func (h screenHome) Choices(ctx context.Context, values config.Values, setting *config.Setting) (choices []settings.Choice) {
	add := func(names ...string) {
		for _, name := range names {
			choices = append(choices, settings.Choice{Value: name})
		}
	}
	switch offer := realtime.OfferOf(values); setting {
	case config.RealtimeModel:
		add(offer.Models...)
	case offer.VoiceSetting:
		add(offer.Voices...)
	case config.InputDevice, config.OutputDevice:
		for _, device := range h.Devices(ctx) {
			if (device.Direction == audio.Input) == (setting == config.InputDevice) {
				add(device.Name)
			}
		}
	case config.Backend:
		for _, agent := range h.Agents(h.started.Preview(config.Changes{config.Backend.Name: ""})) {
			choices = append(choices, settings.Choice{Value: agent.Name, Note: strings.TrimSpace(agent.Label + " " + lang.Text(agent.Problem))})
		}
		add("none")
	case config.MemoryBaseURL:
		add(config.Local)
	case config.LocalModels, config.LocalRecognizer, config.LocalVoice, config.LocalVAD, config.LocalTurnModel, config.LLMModel:
		return modelChoices(values, setting)
	}
	return choices
}

func modelChoices(values config.Values, setting *config.Setting) (choices []settings.Choice) {
	if setting == config.LLMModel && values.Get(config.LLMBaseURL) != "" {
		return nil // that endpoint has names of its own
	}
	listing := local.Store(values, io.Discard).List(local.Choice(values, config.Locale()))
	if setting == config.LocalModels {
		for _, offer := range listing.Sets {
			choices = append(choices, settings.Choice{Value: offer.Set, Note: lang.Text(offer.Summary), Missing: !offer.Installed})
		}
	}
	kinds := map[*config.Setting]models.Kind{config.LocalRecognizer: models.Recognizer, config.LocalVoice: models.Voice, config.LocalVAD: models.VAD,
		config.LocalTurnModel: models.TurnModel, config.LLMModel: models.LLM}
	for _, part := range listing.Parts {
		if part.Kind == kinds[setting] {
			choices = append(choices, settings.Choice{Value: part.Name, Note: lang.Text(part.Licence), Missing: !part.Installed})
		}
	}
	return choices
}

func (screenHome) TryKey(ctx context.Context, values config.Values) (string, error) {
	return doctor.Connect(ctx, values)
}

func (h screenHome) Devices(ctx context.Context) []audio.Device {
	found, _ := h.devices.List(ctx) // their Status tells of a failure
	return found
}

func (h screenHome) TryDevices(values config.Values) {
	h.devices.Use(values.Get(config.InputDevice), values.Get(config.OutputDevice), values.Millis(config.MicWarm))
}

func (screenHome) Agents(settings *config.Config) []api.Agent {
	return backend.List(worldOf(settings))
}

func (h screenHome) Remember(ctx context.Context, entry string, prefixes []string) error {
	var memory keeper = h.gateway
	if _, err := h.gateway.Health(ctx); err != nil && h.gateway.IsPrivate() {
		memory = openFiles(h.started)
	}
	all, err := memory.Memory(ctx)
	if err != nil {
		return err
	}
	edit := api.MemoryEdit{Document: api.UserDocument, New: entry}
	for _, document := range all.Documents {
		for _, old := range document.Entries {
			begins := func(prefix string) bool { return strings.HasPrefix(old.Text, "- "+prefix) }
			if document.Name == api.UserDocument && slices.ContainsFunc(prefixes, begins) {
				edit.Old, edit.Line, edit.New = old.Text, old.Line, "- "+entry
			}
		}
	}
	_, err = memory.EditMemory(ctx, edit)
	return err
}

func (h screenHome) Finish(changes config.Changes) (*config.Config, error) {
	if err := config.Write(h.started.Dirs, changes); err != nil {
		return nil, err
	}
	settings := h.Reload()
	if err := settings.Err(); err != nil {
		return nil, err
	}
	return settings, onboard.MarkDone(settings.Dirs)
}
