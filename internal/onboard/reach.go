package onboard

import (
	"net/url"

	"qwenaudio/config"
	"qwenaudio/memory"
	"qwenaudio/session/realtime"
)

// Values of Reach that are no host.
const (
	Here = "local"
	Off  = "off"
)

// A Reach says which host gets each kind of thing.
type Reach struct {
	// Audio is what the user says, and Text the conversation, with the three documents and what tools return.
	Audio string `json:"audio"`
	Text  string `json:"text"`
	// Memory is the conversation again, when it has ended.
	Memory string `json:"memory"`
	Search string `json:"search"`
}

// ReachOf goes by the settings alone.
func ReachOf(settings config.Values) Reach {
	reach := Reach{Audio: Here, Text: hostOf(settings.Get(config.LLMBaseURL), Here), Memory: Off, Search: hostOf(settings.Search().URL, Off)}
	switch endpoint, ok := memory.Endpoint(settings); {
	case !settings.On(config.MemoryAuto):
	case settings.Get(config.MemoryBaseURL) == config.Local:
		reach.Memory = reach.Text
	case ok:
		reach.Memory = hostOf(endpoint.BaseURL, Off)
	}
	if host := realtime.OfferOf(settings).Host; host != "" {
		reach.Audio, reach.Text = host, host
	}
	return reach
}

func hostOf(address, otherwise string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return otherwise
}
