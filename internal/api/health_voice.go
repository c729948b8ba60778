package api

// VoiceHealth says which voice a client would get, and which it could choose.
type VoiceHealth struct {
	VoiceConfigured bool            `json:"voiceConfigured"`
	Provider        string          `json:"realtimeProvider"`
	Label           string          `json:"realtimeLabel"`
	Model           string          `json:"realtimeModel"`
	InputSampleRate int             `json:"realtimeInputSampleRate"`
	Profile         *ModelProfile   `json:"realtimeModelProfile"` // nil for a model that is not in the catalog
	Catalog         []ModelProfile  `json:"realtimeModelCatalog"`
	Providers       []ProviderOffer `json:"realtimeProviders"`
}

// A ProviderOffer is a provider as the settings have it.
type ProviderOffer struct {
	Key        string `json:"key"`
	Label      string `json:"label"`
	Model      string `json:"model"`
	Configured bool   `json:"configured"`
}

// A ModelProfile says what a model takes.
type ModelProfile struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Family   string `json:"family"`
	Defaults struct {
		Voice string `json:"voice,omitempty"`
	} `json:"sessionDefaults"`
	// The gateway passes on all that a model is known to take, so these two agree.
	Model     Inputs `json:"modelCapabilities"`
	Transport Inputs `json:"transportCapabilities"`
}

// Inputs are the kinds of input that are taken.
type Inputs struct {
	Text  bool `json:"textInput"`
	Audio bool `json:"audioInput"`
	Image bool `json:"imageInput"`
}

// Clients counts those in conversations.
type Clients struct {
	Connected int `json:"connected"`
	// ActiveOwners is 1 while a client holds the voice.
	ActiveOwners int            `json:"activeOwners"`
	ByType       map[string]int `json:"byType"`
	Realtime     struct {
		Links
		ByProvider map[string]Links `json:"byProvider"`
	} `json:"realtime"`
}

// Links counts clients by the state of their voices.
type Links struct {
	Connected   int `json:"connected"`
	Connecting  int `json:"connecting"`
	Unavailable int `json:"unavailable"`
}

// With counts one more.
func (l Links) With(state string) Links {
	switch state {
	case Connected:
		l.Connected++
	case Connecting:
		l.Connecting++
	case Unavailable:
		l.Unavailable++
	}
	return l
}
