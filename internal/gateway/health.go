package gateway

import (
	"maps"
	"net/http"
	"os"
	"slices"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
	"qwenaudio/memory"
	"qwenaudio/session/local"
	"qwenaudio/session/realtime"
)

// capabilities name only what is really served. docs/api.md explains each.
var capabilities = []string{
	"gateway.instance-lease", "input.suspend-protocol", "input.suspend-clears-playback", "input.suspend-ttl", "messages.citations",
	"input.push-to-talk", "input.hands-free", "input.dictation", "audio.binary-frames", "conversation.history", "agent.process", "access.device-keys",
}

func (g *gateway) bareHealth() api.Health {
	return api.Health{OK: true, Status: "ready", ProtocolVersion: api.ProtocolVersion, InstanceID: g.instanceID}
}

func (g *gateway) serveHealth(w http.ResponseWriter, r *http.Request) {
	health := g.bareHealth()
	health.Details = &api.Details{
		StartedAt: g.startedAt, Capabilities: capabilities, Build: g.build, PID: os.Getpid(), OnDemand: g.OnDemand, Origin: g.origin,
		ModelsLoaded: g.engines.Loaded(), VoiceClients: g.hub.census(g.floor.held()), Input: g.input.status(), Busy: g.life.busy(),
	}
	if r.URL.Query().Get("brief") != "true" {
		g.examine(health.Details, g.worldOf(r))
	}
	reply(w, http.StatusOK, health)
}

// examine adds what depends on the caller's settings and files, which takes some milliseconds.
func (g *gateway) examine(details *api.Details, w world) {
	details.VoiceHealth, details.Backend = voiceHealth(w), g.tasks.health(w)
	details.Channels = g.channels.health()
	details.TaskStore, details.Memory = g.tasks.manager.Store(), memoryHealth(memory.PathsOf(w.settings))
	details.Notes = api.Store{OK: true, PersistenceEnabled: true}
	if _, err := g.memory.store(w).Lists(); err != nil {
		details.Notes = api.Store{Warning: err.Error()}
	}
	details.IdentityMode, details.AnnounceIntoContext, details.ResultContext = "personal", true, w.settings.Int(config.ResultContext)
	details.AnnouncementBatchMs, details.AnnouncementQuietMs = w.settings.Int(config.AnnouncementBatch), w.settings.Int(config.AnnouncementQuiet)
}

// voiceHealth reads settings and folders, and contacts no one.
func voiceHealth(w world) api.VoiceHealth {
	chosen := w.settings.Provider()
	health := api.VoiceHealth{Provider: chosen, InputSampleRate: api.InputRate, Providers: []api.ProviderOffer{}}
	for _, provider := range []string{config.Local, config.DashScope, config.OpenAI, config.SpeechToSpeech} {
		var offer api.ProviderOffer
		var catalog []api.ModelProfile
		if provider == config.Local {
			offer, catalog = local.Survey(w.settings, w.locale)
		} else {
			offer, catalog = realtime.Survey(w.settings.WithProvider(provider), provider == chosen)
		}
		if offer.Configured {
			health.Providers = append(health.Providers, offer)
		}
		if provider != chosen {
			continue
		}
		health.VoiceConfigured, health.Label, health.Model, health.Catalog = offer.Configured, offer.Label, offer.Model, catalog
		if at := slices.IndexFunc(catalog, func(model api.ModelProfile) bool { return model.ID == offer.Model }); at >= 0 {
			health.Profile = &catalog[at]
		}
	}
	return health
}

func memoryHealth(paths memory.Paths) api.MemoryHealth {
	health := api.MemoryHealth{OK: true, Documents: map[string]api.DocumentHealth{}}
	for name, path := range map[string]string{api.UserDocument: paths.User, api.MemoryDocument: paths.Facts} {
		document := api.DocumentHealth{OK: true, Configured: path != ""}
		if _, err := textfile.Read(path); err != nil {
			health.OK, document.OK, document.Warning = false, false, err.Error()
		}
		health.Documents[name] = document
	}
	return health
}

func (h *hub) census(voiceHeld bool) api.Clients {
	h.mu.Lock()
	defer h.mu.Unlock()
	clients := api.Clients{Connected: len(h.members), ByType: map[string]int{"cli": 0, "desktop": 0, "web": 0}}
	if voiceHeld {
		clients.ActiveOwners = 1
	}
	clients.Realtime.ByProvider = map[string]api.Links{}
	for p := range maps.Keys(h.members) {
		kind := p.hello.ClientType
		if _, known := clients.ByType[kind]; !known {
			kind = "web"
		}
		clients.ByType[kind]++
		if link := p.link.Load(); link != nil {
			clients.Realtime.Links = clients.Realtime.With(link.state)
			clients.Realtime.ByProvider[link.provider] = clients.Realtime.ByProvider[link.provider].With(link.state)
		}
	}
	return clients
}
