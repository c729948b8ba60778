package config

import (
	"cmp"
	"maps"
)

// Values of Provider.
const (
	Local          = "local"
	DashScope      = "dashscope"
	OpenAI         = "openai"
	SpeechToSpeech = "speech-to-speech"
)

// The choice of voice, and the cloud voices.
var (
	Provider = &Setting{Name: "QWEN_AUDIO_REALTIME_PROVIDER", kind: providerName,
		Help: "`local`, `dashscope`, `openai` or `speech-to-speech`. Unset, it is `dashscope` if that has a key, else `local`."}
	RealtimeKey = &Setting{Name: "QWEN_AUDIO_REALTIME_API_KEY", Secret: true, kind: token,
		Help: "That provider's key. It wins over the next two, but one shaped like DashScope's is never sent to OpenAI."}
	DashScopeKey = &Setting{Name: "DASHSCOPE_API_KEY", Secret: true, kind: token,
		Help: "The key for `dashscope`, from Alibaba Model Studio."}
	OpenAIKey = &Setting{Name: "OPENAI_API_KEY", Secret: true, kind: token,
		Help: "The key for `openai`. Having it set does not choose that provider."}
	RealtimeURL = &Setting{Name: "QWEN_AUDIO_REALTIME_BASE_URL", Aliases: []string{"QWEN_AUDIO_REALTIME_URL"}, kind: address("wss", "ws"),
		Help: "Replaces the endpoint of `dashscope` or `openai`."}
	RealtimeModel = &Setting{Name: "QWEN_AUDIO_REALTIME_MODEL",
		Help: "That provider's model. An id that we do not know is passed through."}
	RealtimeVoice = &Setting{Name: "QWEN_AUDIO_REALTIME_VOICE",
		Help: "The voice of any cloud model but Qwen Omni."}
	OmniVoice = &Setting{Name: "QWEN_OMNI_REALTIME_VOICE",
		Help: "The voice of the Qwen Omni models."}
	DashScopeRegion = &Setting{Name: "DASHSCOPE_REGION", Default: "cn-beijing", kind: oneOf("cn-beijing|beijing|cn", "ap-southeast-1|singapore|intl"),
		Help: "`cn-beijing` or `ap-southeast-1` (Singapore). A key works in one region only."}
	DashScopeWorkspace = &Setting{Name: "DASHSCOPE_WORKSPACE_ID", kind: hostLabel,
		Help: "Uses that workspace's own endpoint, which Omni 3.8 requires."}
	SpeechToSpeechURL = &Setting{Name: "SPEECH_TO_SPEECH_REALTIME_URL", Aliases: []string{"S2S_REALTIME_URL"},
		Default: "ws://127.0.0.1:8765/v1/realtime", kind: address("ws", "wss"),
		Help: "The endpoint of `speech-to-speech`."}
	SpeechToSpeechToken = &Setting{Name: "SPEECH_TO_SPEECH_AUTH_TOKEN", Aliases: []string{"S2S_API_KEY"}, Secret: true, kind: token,
		Help: "Its bearer token, if it has one."}
)

var providerName = oneOf(Local, DashScope+"|qwen", OpenAI+"|gpt-live|gptlive|gpt-realtime", SpeechToSpeech+"|s2s")

// ProviderNamed is the provider that a name or alias means, or empty.
func ProviderNamed(name string) string {
	provider, _ := providerName(name, "")
	return provider
}

// Provider is the voice in effect.
func (v Values) Provider() string {
	if v.Get(Provider) == "" && cmp.Or(v.Get(RealtimeKey), v.Get(DashScopeKey)) != "" {
		return DashScope
	}
	return cmp.Or(v.Get(Provider), Local)
}

// WithProvider is a copy of v that uses provider. Settings that were meant for
// another are left out, so that no key goes to the wrong service.
func (v Values) WithProvider(provider string) Values {
	changed := maps.Clone(v)
	if provider != v.Provider() {
		for _, setting := range []*Setting{RealtimeKey, RealtimeURL, RealtimeModel, RealtimeVoice} {
			delete(changed, setting.Name)
		}
	}
	changed[Provider.Name] = provider
	return changed
}

// DashScopeHost serves the region's keys.
func (v Values) DashScopeHost() string {
	if v.Get(DashScopeRegion) == DashScopeRegion.Default {
		return "dashscope.aliyuncs.com"
	}
	return "dashscope-intl.aliyuncs.com"
}

// DashScopeText is the region's OpenAI-compatible endpoint.
func (v Values) DashScopeText() string { return "https://" + v.DashScopeHost() + "/compatible-mode/v1" }
