package realtime

import (
	"cmp"
	"net/url"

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

// An Offer is what the settings' cloud provider has to choose from.
type Offer struct {
	Host   string // that gets what is said
	Models []string
	// Voices are those of the chosen model, and VoiceSetting the one that picks among them.
	Voices       []string
	VoiceSetting *config.Setting
}

// OfferOf needs no key, and connects to nothing. It is empty for the local voice.
func OfferOf(settings config.Values) Offer {
	if settings.Provider() == config.Local {
		return Offer{}
	}
	s := chooseService(settings)
	offer := Offer{Models: modelsOf(s.Provider), Voices: s.model.Voices, VoiceSetting: s.voiceSetting}
	if address, err := url.Parse(cmp.Or(settings.Get(s.urlSetting), s.usualURL)); err == nil {
		offer.Host = address.Hostname()
	}
	return offer
}
