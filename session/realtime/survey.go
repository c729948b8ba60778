package realtime

import (
	"cmp"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// Survey describes the settings' provider and its known models, without connecting. chosen says that the user picked it.
func Survey(settings config.Values, chosen bool) (api.ProviderOffer, []api.ModelProfile) {
	provider := settings.Provider()
	found, picked := lookUp(provider, settings.Get(config.RealtimeModel))
	_, err := newService(settings)
	offer := api.ProviderOffer{Key: provider, Label: found.Label, Model: cmp.Or(picked.ID, provider), Configured: err == nil}
	if provider == config.SpeechToSpeech {
		// It needs no key, and its default address is no sign that a server is there.
		offer.Model, offer.Configured = provider, err == nil && (chosen || settings[config.SpeechToSpeechURL.Name] != "")
	}
	catalog := []api.ModelProfile{}
	for _, id := range modelsOf(provider) {
		f, m := lookUp(provider, id)
		inputs := api.Inputs{Text: true, Audio: true, Image: f.Images != ""}
		profile := api.ModelProfile{ID: id, Label: id, Family: f.Label, Model: inputs, Transport: inputs}
		if len(m.Voices) > 0 {
			profile.Defaults.Voice = m.Voices[0]
		}
		catalog = append(catalog, profile)
	}
	return offer, catalog
}
