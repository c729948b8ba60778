// Package config finds the user's directories and settings. One table drives
// loading, the config command and docs/settings.md.
package config

// A Setting is one row of the table.
type Setting struct {
	Name    string
	Aliases []string // older names; the first name with a value wins
	Default string
	Help    string
	Secret  bool
	kind    kind
}

// The local voice.
var (
	LocalModels = &Setting{Name: "QWEN_AUDIO_LOCAL_MODELS",
		Help: "The set of models. Unset, it is the one last pulled."}
	LocalRecognizer = &Setting{Name: "QWEN_AUDIO_LOCAL_ASR_MODEL", kind: nameOrPath,
		Help: "Replaces the set's speech recogniser: a catalog name, Hugging Face repository or folder."}
	LocalVoice = &Setting{Name: "QWEN_AUDIO_LOCAL_TTS_MODEL", kind: nameOrPath,
		Help: "Replaces the set's voice, likewise."}
	LocalSpeaker = &Setting{Name: "QWEN_AUDIO_LOCAL_SPEAKER",
		Help: "The speaker's name or number, in a voice that has several."}
	LocalVAD = &Setting{Name: "QWEN_AUDIO_LOCAL_VAD_MODEL", kind: nameOrPath,
		Help: "A Silero `.onnx` file for voice detection."}
	LocalTurnModel = &Setting{Name: "QWEN_AUDIO_LOCAL_TURN_MODEL", kind: nameOrPath,
		Help: "A Smart Turn 3 `.onnx` file, which hears when a hands-free turn is over."}
	LocalEmbedder = &Setting{Name: "QWEN_AUDIO_LOCAL_EMBEDDING_MODEL", kind: nameOrPath,
		Help: "Replaces the model that tells everyday requests apart, such as `minilm-multilingual`."}
	FirstStage = &Setting{Name: "QWEN_AUDIO_LOCAL_FIRST_STAGE", Default: "auto", kind: oneOf("auto", Always, Never),
		Help: "Whether everyday requests act without the language model. `auto` is when that is slow or calls no tools."}
	LocalLanguage = &Setting{Name: "QWEN_AUDIO_LOCAL_LANGUAGE", kind: language,
		Help: "The language that you speak, such as `en` or `zh`. Unset, the set decides or detects it."}
	LLMModel = &Setting{Name: "QWEN_AUDIO_LOCAL_LLM_MODEL", kind: nameOrPath,
		Help: "Replaces the set's language model. With a base URL, the model's name there."}
	LLMBaseURL = &Setting{Name: "QWEN_AUDIO_LOCAL_LLM_BASE_URL", kind: address("http", "https"),
		Help: "An OpenAI-compatible endpoint to use instead of our own Ollama, such as `http://127.0.0.1:11434/v1`."}
	LLMKey = &Setting{Name: "QWEN_AUDIO_LOCAL_LLM_API_KEY", Secret: true, kind: token,
		Help: "That endpoint's key. No other key is ever sent to it."}
	LLMContext = &Setting{Name: "QWEN_AUDIO_LOCAL_LLM_CONTEXT_TOKENS", Default: "8192", kind: number(2048, 1<<20),
		Help: "How much the language model reads at once. Older turns are left out to fit; when our own model runs on a CPU, all but the last six get a fifth of this."}
	ModelDir = &Setting{Name: "QWEN_AUDIO_MODEL_DIR", kind: path,
		Help: "Where models and engines are kept. Unset, `qwaudio/models` in your cache directory."}
	HubEndpoint = &Setting{Name: "HF_ENDPOINT", Default: "https://huggingface.co", kind: address("http", "https"),
		Help: "The Hugging Face hub, or a mirror of it."}
	HubToken = &Setting{Name: "HF_TOKEN", Secret: true, kind: token,
		Help: "For private or gated repositories on that hub."}
)

// Sound and keys.
var (
	InputDevice = &Setting{Name: "QWEN_AUDIO_INPUT_DEVICE",
		Help: "The microphone's name, or a part of it; `qwenaudio devices` lists them."}
	OutputDevice = &Setting{Name: "QWEN_AUDIO_OUTPUT_DEVICE",
		Help: "The speaker's name, or a part of it."}
	MicWarm = &Setting{Name: "QWEN_AUDIO_MIC_WARM_MS", Default: "30000", kind: number(0, 600_000),
		Help: "How long the microphone stays open after a turn, so that the next starts at once."}
	TalkMode = &Setting{Name: "QWEN_AUDIO_TALK_MODE", Default: "auto", kind: oneOf("auto", "hold", "tap"),
		Help: "Whether the talk key is held or tapped; `auto` takes both."}
	Keys = &Setting{Name: "QWEN_AUDIO_KEYS",
		Help: "Rebinds keys, as in `talk=f9,copy=ctrl+y`."}
)

// Documents and conversations.
var (
	AssistantPath = &Setting{Name: "QWEN_AUDIO_AGENT_ASSISTANT_PROFILE_PATH", kind: path,
		Help: "Replaces `ASSISTANT.md` of the data directory."}
	UserPath = &Setting{Name: "QWEN_AUDIO_AGENT_USER_MODEL_PATH", Aliases: []string{"QWEN_AUDIO_AGENT_USER_PROFILE_PATH"}, kind: path,
		Help: "Replaces `USER.md`."}
	MemoryPath = &Setting{Name: "QWEN_AUDIO_AGENT_MEMORY_PATH", Aliases: []string{"QWEN_AUDIO_AGENT_FRONTEND_MEMORY_PATH"}, kind: path,
		Help: "Replaces `MEMORY.md`."}
	SessionID = &Setting{Name: "QWEN_AUDIO_AGENT_SESSION_ID",
		Help: "The default of `--session`. Unset, each run is a new conversation."}
	StoreConversations = &Setting{Name: "QWEN_AUDIO_STORE_CONVERSATIONS", Default: "on", kind: onOff,
		Help: "Whether the text of conversations is kept on disk."}
)

// The gateway.
var (
	Host = &Setting{Name: "HOST", Default: "127.0.0.1",
		Help: "The address on which `qwenaudio gateway` listens."}
	Port = &Setting{Name: "PORT", Default: "3101", kind: port,
		Help: "Its port; 0 takes any free one."}
	AccessToken = &Setting{Name: "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN", Aliases: []string{"QWEN_AUDIO_AGENT_ACCESS_TOKEN"}, Secret: true, kind: longToken,
		Help: "What clients of that port must send as a bearer token: 24 characters or more."}
	GatewayURL = &Setting{Name: "QWEN_AUDIO_AGENT_URL", kind: address("http", "https", "ssh"),
		Help: "The default of `--url`: a gateway to use instead of the private one."}
	ClientToken = &Setting{Name: "QWEN_AUDIO_GATEWAY_CLIENT_TOKEN", Aliases: []string{"QWEN_AUDIO_AGENT_ACCESS_TOKEN"}, Secret: true, kind: token,
		Help: "The token sent to that gateway. From a file, it goes to no other."}
)

// Logs.
var (
	LogLevel = &Setting{Name: "QWEN_AUDIO_LOG_LEVEL", Default: "info", kind: oneOf("trace", "debug", "info", "warn", "error", "fatal", "silent"),
		Help: "`debug` adds the output of engines, installers and sound libraries."}
	LogDir = &Setting{Name: "QWEN_AUDIO_LOG_DIR", kind: path,
		Help: "Unset, `logs` in the runtime directory."}
	LogMaxBytes = &Setting{Name: "QWEN_AUDIO_LOG_MAX_BYTES", Default: "10485760", kind: number(1<<10, 1<<30),
		Help: "The size at which a log is rotated."}
	LogMaxFiles = &Setting{Name: "QWEN_AUDIO_LOG_MAX_FILES", Default: "5", kind: number(1, 100),
		Help: "How many files of each log are kept."}
	LogFile = &Setting{Name: "QWEN_AUDIO_LOG_FILE", Default: "on", kind: onOff,
		Help: "Whether logs are written at all."}
	LogConsole = &Setting{Name: "QWEN_AUDIO_LOG_CONSOLE", Default: "on", kind: onOff,
		Help: "Whether `qwenaudio gateway` also logs to its terminal."}
)

// A Section is a titled group of settings.
type Section struct {
	Title    string
	Settings []*Setting
}

// Sections is the whole table.
var Sections = []Section{
	{"Voice", []*Setting{Provider, RealtimeKey, DashScopeKey, OpenAIKey, RealtimeURL, RealtimeModel, RealtimeVoice, OmniVoice,
		DashScopeRegion, DashScopeWorkspace, SpeechToSpeechURL, SpeechToSpeechToken}},
	{"Local voice", []*Setting{LocalModels, LocalRecognizer, LocalVoice, LocalSpeaker, LocalVAD, LocalTurnModel, LocalEmbedder, FirstStage, LocalLanguage,
		LLMModel, LLMBaseURL, LLMKey, LLMContext, ModelDir, HubEndpoint, HubToken}},
	{"Sound and keys", []*Setting{InputDevice, OutputDevice, MicWarm, TalkMode, Keys}},
	{"Documents and conversations", []*Setting{AssistantPath, UserPath, MemoryPath, SessionID, StoreConversations}},
	handsFreeSection, memorySection, recallSection, agentSection, taskSection, scheduleSection, newsSection, channelSection, searchSection, toolSection,
	{"Gateway", []*Setting{Host, Port, AccessToken, AllowedOrigins, GatewayURL, ClientToken}},
	{"Network", []*Setting{HTTPSProxy, HTTPProxy, NoProxy, CAFile, NodeCAFile}},
	{"Logs", []*Setting{LogLevel, LogDir, LogMaxBytes, LogMaxFiles, LogFile, LogConsole}},
}

// All yields every setting, in the table's order.
func All(yield func(*Setting) bool) {
	for _, section := range Sections {
		for _, setting := range section.Settings {
			if !yield(setting) {
				return
			}
		}
	}
}

// Values of FirstStage.
const (
	Always = "always"
	Never  = "never"
)
