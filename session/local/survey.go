package local

import (
	"io"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

const label = "local voice"

// Survey describes the local voice without loading it. It is configured if it could answer at least in text.
func Survey(settings config.Values, locale string) (api.ProviderOffer, []api.ModelProfile) {
	kit, err := Store(settings, io.Discard).Resolve(Choice(settings, locale))
	offer := api.ProviderOffer{Key: config.Local, Label: label, Model: kit.Set, Configured: err == nil}
	if settings.Get(config.LLMBaseURL) != "" {
		offer.Model = settings.Get(config.LLMModel)
		offer.Configured = offer.Model != ""
	}
	if !offer.Configured {
		return offer, []api.ModelProfile{}
	}
	inputs := api.Inputs{Text: true, Audio: err == nil}
	return offer, []api.ModelProfile{{ID: offer.Model, Label: offer.Model, Family: label, Model: inputs, Transport: inputs}}
}
