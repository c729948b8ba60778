package local

import (
	"io"

	"qwenaudio/config"
	"qwenaudio/internal/models"
)

// Store is the model directory and hub that the settings name. Installers' output goes to log.
func Store(settings config.Values, log io.Writer) *models.Store {
	return models.Open(models.Options{
		Dir:         settings.Get(config.ModelDir),
		HubEndpoint: settings.Get(config.HubEndpoint),
		HubToken:    settings.Get(config.HubToken),
		Log:         log,
	})
}

// Choice is the models that the settings ask for, for a user of this locale.
func Choice(settings config.Values, locale string) models.Choice {
	choice := models.Choice{
		Set:         settings.Get(config.LocalModels),
		Recognizer:  settings.Get(config.LocalRecognizer),
		Voice:       settings.Get(config.LocalVoice),
		Speaker:     settings.Get(config.LocalSpeaker),
		VAD:         settings.Get(config.LocalVAD),
		TurnModel:   settings.Get(config.LocalTurnModel),
		Embedder:    settings.Get(config.LocalEmbedder),
		ExternalLLM: settings.Get(config.LLMBaseURL) != "",
		Language:    config.Language(locale),
	}
	if !choice.ExternalLLM {
		choice.LLM = settings.Get(config.LLMModel)
	}
	if spoken := settings.Get(config.LocalLanguage); spoken != "" {
		choice.Language = spoken
	}
	return choice
}
