package realtime

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/transport"
	"qwenaudio/session"
)

const openAIURL = "wss://api.openai.com/v1/realtime"

// A service is what the settings choose: where to connect, as whom, and to which model.
type service struct {
	family
	model    model
	voice    string // empty leaves it to the service
	usualURL string // the provider's own; empty for a server of the user's
	address  *url.URL
	key      string
	header   http.Header
	network  transport.Network

	// The settings to name when the service objects.
	keySetting, urlSetting, voiceSetting *config.Setting
}

// chooseService fills in what needs no key, and cannot fail.
func chooseService(settings config.Values) *service {
	s := &service{header: http.Header{}, network: settings.Network(), urlSetting: config.RealtimeURL, voiceSetting: config.RealtimeVoice}
	s.family, s.model = lookUp(settings.Provider(), settings.Get(config.RealtimeModel))
	if s.Omni {
		s.voiceSetting = config.OmniVoice
	}
	if s.voice = settings.Get(s.voiceSetting); s.voice == "" && len(s.model.Voices) > 0 {
		s.voice = s.model.Voices[0]
	}
	switch s.Provider {
	case config.DashScope:
		s.keySetting, s.usualURL = config.DashScopeKey, dashScopeURL(settings)
	case config.OpenAI:
		s.keySetting, s.usualURL = config.OpenAIKey, openAIURL
	case config.SpeechToSpeech:
		// The server chooses its own models.
		s.keySetting, s.urlSetting, s.model = config.SpeechToSpeechToken, config.SpeechToSpeechURL, model{}
	}
	return s
}

func newService(settings config.Values) (*service, error) {
	s := chooseService(settings)
	givenURL := settings.Get(s.urlSetting)
	switch workspace := settings.Get(config.DashScopeWorkspace); {
	case s.keySetting == nil:
		return nil, refusal("%s is not a cloud voice: set %s", settings.Provider(), config.Provider.Name)
	case s.Provider == config.DashScope && workspace != "":
		s.header.Set("X-DashScope-WorkSpace", workspace)
	case s.model.NeedsWorkspace && givenURL == "":
		return nil, refusal("%s is served only to a workspace: set %s", s.model.ID, config.DashScopeWorkspace.Name)
	}
	// Settings left from another provider must not go to this one's own address.
	own := s.usualURL != "" && givenURL == ""
	if owner := ProviderOf(s.model.ID); own && owner != "" && owner != s.Provider {
		return nil, refusal("%s is a model of %s, not of %s: change %s", s.model.ID, owner, s.Provider, config.RealtimeModel.Name)
	}
	if key := settings.Get(config.RealtimeKey); s.usualURL != "" && key != "" && (!own || s.Provider == config.DashScope || !isDashScopeKey(key)) {
		s.keySetting = config.RealtimeKey
	}
	if s.key = settings.Get(s.keySetting); s.key == "" && givenURL == "" {
		return nil, refusal("%s needs a key: set %s", s.Label, s.keySetting.Name)
	}
	return s, s.locate(cmp.Or(givenURL, s.usualURL))
}

// isDashScopeKey goes by shape: "sk-" and 32 hexadecimal digits.
func isDashScopeKey(key string) bool {
	digits, err := hex.DecodeString(strings.TrimPrefix(key, "sk-"))
	return err == nil && len(digits) == 16
}

func dashScopeURL(settings config.Values) string {
	host := settings.DashScopeHost()
	if workspace := settings.Get(config.DashScopeWorkspace); workspace != "" {
		host = fmt.Sprintf("%s.%s.maas.aliyuncs.com", workspace, settings.Get(config.DashScopeRegion))
	}
	return "wss://" + host + "/api-ws/v1/realtime"
}

func (s *service) locate(address string) (err error) {
	if s.address, err = url.Parse(address); err != nil {
		return refusal("%s is not a URL", s.urlSetting.Name)
	}
	if s.model.ID != "" {
		query := s.address.Query()
		query.Set("model", s.model.ID)
		s.address.RawQuery = query.Encode()
	}
	if s.key == "" {
		return nil
	}
	if s.address.Scheme != "wss" && !transport.IsLoopback(s.address.Hostname()) {
		return refusal("%s would go unencrypted to %s: use wss:// in %s", s.keySetting.Name, s.address.Host, s.urlSetting.Name)
	}
	s.header.Set("Authorization", "Bearer "+s.key)
	return nil
}

func (s *service) modelName() string { return cmp.Or(s.model.ID, s.Provider) }

func (s *service) describe() session.Description {
	return session.Description{
		Label: s.Label, Model: s.modelName(), Voice: s.voice, Models: modelsOf(s.Provider), Voices: s.model.Voices,
		HistoryTokens: maxReplayBytes / bytesPerToken, HistoryTurns: s.KeepsTurns,
	}
}
