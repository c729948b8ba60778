package standin

import (
	"time"

	"qwenaudio/config"
)

// Dialect is a service's protocol.
type Dialect int

// The dialects are bits, so that a rule can name several.
const (
	Audio Dialect = 1 << iota // DashScope, Qwen Audio
	Omni                      // DashScope, Qwen Omni
	OpenAI
	SpeechToSpeech

	dashScope = Audio | Omni
	hosted    = dashScope | OpenAI
	every     = hosted | SpeechToSpeech
)

// Dialects lists them all.
func Dialects() []Dialect { return []Dialect{Audio, Omni, OpenAI, SpeechToSpeech} }

func (d Dialect) String() string {
	return map[Dialect]string{Audio: "audio", Omni: "omni", OpenAI: "openai", SpeechToSpeech: "speech-to-speech"}[d]
}

// Rates are the sample rates of a session that declares none.
func (d Dialect) Rates() (in, out int) {
	return pick(d == OpenAI, 24000, 16000), pick(d == SpeechToSpeech, 16000, 24000)
}

type dialect struct {
	provider, path, model string
	key                   *config.Setting
	models                map[string]model
	fallback              model // for a model that is not listed
	idle, lifetime        time.Duration
	events                map[string]rule
	session               string // the defaults, as JSON

	// Where a session keeps its settings.
	voice, modalities, turnDetection, transcription string
	// How events are named.
	itemAdded, output string
}

type model struct {
	voices []string // the first is the default; none means any
	turns  int      // of history; zero means all
	audio  time.Duration
}

func (d Dialect) facts() dialect {
	f := pick(d&dashScope != 0, dashScopeFacts, openAIFacts)()
	f.events = clientEvents(d)
	switch d {
	case Audio:
		old := model{[]string{"longanqian"}, 20, 300 * time.Second}
		f.model, f.fallback = "qwen-audio-3.1-realtime-plus", model{[]string{"longanqian_v3.1"}, 20, 300 * time.Second}
		f.models = map[string]model{f.model: f.fallback, "qwen-audio-3.1-realtime-flash": f.fallback,
			"qwen-audio-3.0-realtime-plus": old, "qwen-audio-3.0-realtime-flash": old}
	case Omni:
		voices := []string{"Tina", "Ethan", "Cherry"}
		f.model, f.fallback, f.lifetime = "qwen3.5-omni-plus-realtime", model{voices, 100, 600 * time.Second}, 2*time.Hour
		f.models = map[string]model{f.model: f.fallback, "qwen3.8-omni-flash-realtime": f.fallback,
			"qwen3.5-omni-flash-realtime": {voices, 80, 480 * time.Second}}
	case OpenAI:
		f.model, f.lifetime = "gpt-realtime-2.1", time.Hour
		f.fallback.voices = []string{"alloy", "ash", "ballad", "coral", "echo", "sage", "shimmer", "verse", "marin", "cedar"}
		f.models = map[string]model{}
		for _, suffix := range []string{"", "-mini", "-1.5", "-2", "-2.1", "-2.1-mini"} {
			f.models["gpt-realtime"+suffix] = f.fallback
		}
	case SpeechToSpeech:
		f.provider, f.itemAdded, f.fallback.turns = config.SpeechToSpeech, "conversation.item.created", 30
		f.session = `{"type":"realtime","output_modalities":["audio"],"audio":{"input":{},"output":{}}}`
	}
	return f
}

func dashScopeFacts() dialect {
	return dialect{
		provider: config.DashScope, key: config.DashScopeKey, path: "/api-ws/v1/realtime", idle: 180 * time.Second,
		voice: "voice", modalities: "modalities", turnDetection: "turn_detection", transcription: "input_audio_transcription",
		itemAdded: "conversation.item.created", output: "response.",
		session: `{"modalities":["text","audio"],"input_audio_format":"pcm","output_audio_format":"pcm","tools":[],
			"input_audio_transcription":{"model":"qwen3-asr-flash-realtime"},
			"turn_detection":{"type":"server_vad","threshold":0.5,"silence_duration_ms":800}}`,
	}
}

func openAIFacts() dialect {
	return dialect{
		provider: config.OpenAI, key: config.OpenAIKey, path: "/v1/realtime",
		voice: "audio.output.voice", modalities: "output_modalities",
		turnDetection: "audio.input.turn_detection", transcription: "audio.input.transcription",
		itemAdded: "conversation.item.added", output: "response.output_",
		session: `{"type":"realtime","output_modalities":["audio"],"tools":[],"audio":{
			"input":{"format":{"type":"audio/pcm","rate":24000},"turn_detection":{"type":"server_vad","silence_duration_ms":200}},
			"output":{"format":{"type":"audio/pcm","rate":24000}}}}`,
	}
}
