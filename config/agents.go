package config

// Values of PermissionMode.
const (
	// NativeMode relays whatever the agent asks of its own accord.
	NativeMode = "native"
	// AskMode also turns on the agent's own asking.
	AskMode = "ask"
	// FullMode approves everything.
	FullMode = "full"
)

// The coding agents. The variables of a single backend, such as OPENCODE_BIN, are in the catalog.
var (
	Backend = &Setting{Name: "AGENT_PROTOCOL",
		Help: "The agent that gets a task when you name none: a backend's id or a profile's name. `none` turns tasks off."}
	BackendModel = &Setting{Name: "QWEN_AUDIO_AGENT_BACKEND_MODEL",
		Help: "The model of every session, as the agent names it. For `opencode` and `openclaw`, a Bailian model's id sets them up with it."}
	PermissionMode = &Setting{Name: "QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE", kind: oneOf(NativeMode, AskMode, FullMode),
		Help: "`native`, `ask` or `full`. Unset, it is `ask` for an agent that we set up, else `native`."}
	BackendRole = &Setting{Name: "QWEN_AUDIO_AGENT_BACKEND_AGENT",
		Help: "Which of the default backend's own agents or session modes does the work."}
	BackendForward = &Setting{Name: "QWEN_AUDIO_AGENT_BACKEND_FORWARD_ENV",
		Help: "More variables for every agent, with commas between them."}
	BackendShared = &Setting{Name: "QWEN_AUDIO_AGENT_BACKEND_SHARED", Default: "on", kind: onOff,
		Help: "Whether a backend's tasks share one warm process. `off` is for an agent that can serve only one session."}
	BackendTimeout = &Setting{Name: "AGENT_TIMEOUT_MS", Default: "120000", kind: number(10_000, 3_600_000),
		Help: "How long an agent may take to start, or to open a session. Its work has no limit."}
	BailianURL = &Setting{Name: "QWEN_AUDIO_AGENT_BAILIAN_BASE_URL", kind: address("https", "http"),
		Help: "Bailian's OpenAI-compatible endpoint, for agents that we set up. It is sent `DASHSCOPE_API_KEY`. Unset, that of `DASHSCOPE_REGION`."}
	ACPCommand = &Setting{Name: "ACP_COMMAND",
		Help: "The program or command line of the backend `acp`, such as `ssh host opencode acp`."}
	ACPArguments = &Setting{Name: "ACP_ARGS",
		Help: "More arguments for it: a JSON array of strings, or words."}
	ACPLabel = &Setting{Name: "ACP_LABEL", Default: "ACP Agent",
		Help: "Its name on the screen."}
	ACPForward = &Setting{Name: "QWEN_AUDIO_AGENT_ACP_FORWARD_ENV",
		Help: "More variables for it alone, with commas between them."}
	OpenClawURL = &Setting{Name: "OPENCLAW_BASE_URL", kind: address("http", "https", "ws", "wss"),
		Help: "An OpenClaw gateway that is already running."}
	OpenClawToken = &Setting{Name: "OPENCLAW_GATEWAY_TOKEN", Aliases: []string{"AGENT_API_KEY"}, Secret: true, kind: token,
		Help: "That gateway's token."}
	OpenClawTokenFile = &Setting{Name: "OPENCLAW_GATEWAY_TOKEN_FILE", kind: path,
		Help: "A file that holds it."}
)

var agentSection = Section{"Agents", []*Setting{Backend, BackendModel, PermissionMode, BackendRole, BackendForward, BackendShared, BackendTimeout,
	BailianURL, ACPCommand, ACPArguments, ACPLabel, ACPForward, OpenClawURL, OpenClawToken, OpenClawTokenFile}}
