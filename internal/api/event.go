// Package api holds the wire types that the gateway and its clients share.
// Names follow the Node edition's protocol; docs/api.md publishes them.
package api

// Audio on the wire is mono 16-bit little-endian PCM at these rates.
const (
	InputRate  = 16000
	OutputRate = 24000
)

// Limits of one request.
const (
	MaxFrameBytes = 20 << 20
	MaxTextRunes  = 100_000
	// MaxTurnSeconds ends a recording whose release was lost.
	MaxTurnSeconds = 600
)

// A Type names an event.
type Type string

// Events that a client sends.
const (
	// Connect must come first. Sending it again applies new settings, or retries an unavailable voice.
	Connect Type = "connect"
	// InputStart begins a spoken turn and interrupts the current one: TurnID, Silent.
	// With Dictate its words come back as the user's transcript, and are neither answered nor kept.
	InputStart Type = "input.start"
	// AudioAppend carries the user's speech: Audio. A binary frame of bare PCM means the same.
	AudioAppend Type = "audio.append"
	// InputCommit ends the recording and asks for the answer.
	InputCommit Type = "input.commit"
	// InputCancel throws the recording away.
	InputCancel Type = "input.cancel"
	// InputMessage is a typed turn, and interrupts the current one: Text or Parts, TurnID, Silent.
	InputMessage Type = "input.message"
	// TextMessage is the Node edition's other name for InputMessage.
	TextMessage Type = "text.message"
	// InputParts stages files for the client's next spoken turn; none clears them: Parts.
	InputParts Type = "input.parts"
	// InputRetry asks again what the client's last turn asked, if that failed: TurnID, Silent.
	InputRetry Type = "input.retry"
	// InputMute and InputUnmute close and open a microphone that streams. InputUnmute also does what Unmute does.
	InputMute   Type = "input.mute"
	InputUnmute Type = "input.unmute"
	// HandsFreeOn makes a push-to-talk client's audio continuous, and lets it fall asleep; HandsFreeOff undoes that.
	HandsFreeOn  Type = "handsfree.on"
	HandsFreeOff Type = "handsfree.off"
	// Sleep keeps such a client's audio from the voice, until Wake, InputStart or a wake phrase.
	Sleep Type = "sleep"
	Wake  Type = "wake"
	// Mute gives up the voice until Unmute, which takes it if it is free: Takeover.
	Mute   Type = "mute"
	Unmute Type = "unmute"
	// Interrupt stops the current answer.
	Interrupt Type = "interrupt"
	// PlaybackStarted and PlaybackEnded say what the speaker is doing: ResponseID.
	PlaybackStarted Type = "playback.started"
	PlaybackEnded   Type = "playback.ended"
	// PlaybackCancelled says that speech was cut short: ResponseID, PlayedMs.
	PlaybackCancelled Type = "playback.cancelled"
	// Presence says that the user is at the keyboard, and whether announcements are to be Silent.
	Presence Type = "client.presence"
)

// Events that the gateway sends. None is ever dropped: a client too slow to take them is disconnected.
const (
	// VoiceConnection reports on the voice: State (Connecting, Connected, Unavailable), Provider, Message, Code.
	VoiceConnection Type = "voice.connection"
	// VoiceReady follows Connected: InputSampleRate, Provider, ProviderLabel, Model, Voice, Note, and the Models and Voices to choose from.
	VoiceReady Type = "voice.ready"
	// VoiceOwnership says who holds the microphone and speaker: State (Active, Busy, Available), Holder.
	VoiceOwnership Type = "voice.ownership"
	// VoiceDeactivated tells the former holder that another client took the voice: Holder.
	VoiceDeactivated Type = "voice.deactivated"
	// VoiceState is the conversation's state: State (Idle, Listening, Processing, Speaking), TurnID.
	VoiceState Type = "voice.state"
	// History is the conversation so far, sent after each Connect if there is any: Messages.
	History Type = "conversation.history"
	// TurnStarted opens a turn: TurnID, Origin. A turn that the user did not begin has no user's
	// transcript. It names its TaskIDs, and only the client that is to play it is sent its sound.
	TurnStarted Type = "turn.started"
	// TurnDone is the last event of every turn, however it went; its audio may still be playing: TurnID.
	TurnDone Type = "turn.done"
	// PlaybackClear drops queued speech: Reason.
	PlaybackClear Type = "playback.clear"
	// PlaybackDuck asks for the speaker to be turned down while someone speaks over it, until PlaybackResume.
	PlaybackDuck   Type = "playback.duck"
	PlaybackResume Type = "playback.resume"
	// HandsFreeState tells of falling asleep and of waking: State (Sleeping, Listening), and in Text the wake phrase, if one can be heard.
	HandsFreeState Type = "handsfree.state"
	// TranscriptDelta is text in progress: Role, Content, TurnID. The user's
	// replaces the previous draft (Replace); the assistant's adds to it.
	TranscriptDelta Type = "transcript.delta"
	// TranscriptFinal is a whole message, typed ones included: Role, Content, TurnID, Attachments, Citations.
	// With a cloud voice the user's may come after the answer has begun, or even after TurnDone.
	TranscriptFinal Type = "transcript.final"
	// TranscriptDiscard withdraws the user's draft: TurnID, Reason (NoSpeech, Cancelled, Failed, Untranscribed).
	// With Reopened it withdraws the whole turn, answer and all, and may come after TurnDone.
	TranscriptDiscard Type = "transcript.discard"
	// ResponseStarted and ResponseInterrupted frame an answer: ResponseID, TurnID, Origin.
	ResponseStarted     Type = "response.started"
	ResponseInterrupted Type = "response.interrupted"
	// AudioDelta is speech: Audio, SampleRate, ResponseID, TurnID.
	AudioDelta Type = "audio.delta"
	// AudioDone says that no more speech follows, also for a silent answer: ResponseID, TurnID.
	AudioDone Type = "audio.done"
	// ToolStarted and ToolDone frame a tool call: Tool, TurnID. ToolDone has the turn's Citations so far.
	ToolStarted Type = "tool.started"
	ToolDone    Type = "tool.done"
	// TimelineInline shows the result of one of this conversation's tasks: Item.
	TimelineInline Type = "timeline.inline"
	// Notification is news for a user who is away, which is not spoken until their return: Message.
	Notification Type = "notification"
	// ToolServers is the state of the client's MCP servers and APIs, sent when one fails or recovers: Servers.
	ToolServers Type = "tool.servers"
	// Warning is something that the user should know, although the turn goes on: Message.
	Warning Type = "warning"
	// Error reports a failure: Message, and TurnID and Code where they apply.
	Error Type = "error"
	// Alive only keeps a proxy from cutting a quiet connection. A ping would fail a client that is busy sending a large frame.
	Alive Type = "gateway.alive"
)

// Values of Event.State.
const (
	Connecting  = "connecting"
	Connected   = "connected"
	Unavailable = "unavailable"

	Active    = "active"
	Busy      = "busy"
	Available = "available"

	Idle       = "idle"
	Listening  = "listening"
	Processing = "processing"
	Speaking   = "speaking"

	Sleeping = "sleeping"
)

// Values of Event.Reason.
const (
	NoSpeech         = "no_speech"
	Cancelled        = "cancelled"
	Failed           = "failed"
	Untranscribed    = "untranscribed" // it was answered, but its words have not come
	Reopened         = "reopened"      // the user went on, and the next turn has all of it
	UserInterruption = "user_interruption"
	InputSuspended   = "input_suspended"
)

// Values of Event.Code. Whatever the code, the next turn tries again.
const (
	ModelsMissing   = "models_missing"   // the local voice has yet to be downloaded
	NetworkDown     = "network"          // the provider cannot be reached
	ProviderRefused = "provider_refused" // a key, quota, model or voice that only the user can mend
	AnswerDropped   = "answer_dropped"   // the link broke in mid-answer
)

// A Role says whose words a message holds.
type Role string

// The speakers of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// An Event is one message on the realtime socket. Each Type lists the fields that it uses.
type Event struct {
	Type Type `json:"type"`
	// TurnID may be chosen by the client that starts the turn, so that it can
	// tell this turn's events from late ones of the turn that it interrupted.
	TurnID     string `json:"turnId,omitempty"`
	ResponseID string `json:"responseId,omitempty"`
	Origin     string `json:"origin,omitempty"`

	State   string `json:"state,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	Code    string `json:"code,omitempty"`

	Owner     string `json:"owner,omitempty"`
	ExpiresAt int64  `json:"expiresAt,omitempty"` // Unix milliseconds

	Text        string   `json:"text,omitempty"`
	Parts       []Part   `json:"parts,omitempty"`
	Silent      bool     `json:"silent,omitempty"` // answer in text alone
	Dictate     bool     `json:"dictate,omitempty"`
	HandsFree   bool     `json:"handsFree,omitempty"` // no key began the turn
	Role        Role     `json:"role,omitempty"`
	Content     string   `json:"content,omitempty"`
	Replace     bool     `json:"replace,omitempty"`
	Attachments []string `json:"attachments,omitempty"` // their names

	Audio      []byte `json:"audio,omitempty"`
	SampleRate int    `json:"sampleRate,omitempty"`
	PlayedMs   int    `json:"playedMs,omitempty"`

	Provider        string   `json:"provider,omitempty"`
	ProviderLabel   string   `json:"providerLabel,omitempty"`
	Model           string   `json:"model,omitempty"`
	Voice           string   `json:"voice,omitempty"`
	Models          []string `json:"models,omitempty"`
	Voices          []string `json:"voices,omitempty"`
	Note            string   `json:"note,omitempty"` // TrialModels, or empty
	InputSampleRate int      `json:"inputSampleRate,omitempty"`

	Holder   *Holder   `json:"holder,omitempty"`
	Tool     *ToolCall `json:"tool,omitempty"`
	Messages []Message `json:"messages,omitempty"`

	Citations  []Citation     `json:"citations,omitempty"`
	Context    *Context       `json:"context,omitempty"`
	Task       *Task          `json:"task,omitempty"`
	TaskID     string         `json:"taskId,omitempty"` // the first of TaskIDs
	Item       *TimelineItem  `json:"item,omitempty"`
	TaskIDs    []string       `json:"taskIds,omitempty"`
	Permission *Authorization `json:"permission,omitempty"`
	Change     *MemoryChange  `json:"change,omitempty"`
	Servers    []ToolServer   `json:"servers,omitempty"`

	*Hello
}

// TrialModels is the Event.Note of a voice whose models are only for trying things out.
const TrialModels = "trial_models"

// A Part is one piece of a typed message.
type Part struct {
	Type     string `json:"type"` // "text" or "file"
	Text     string `json:"text,omitempty"`
	Filename string `json:"filename,omitempty"`
	MIME     string `json:"mime,omitempty"`
	URL      string `json:"url,omitempty"` // base64 data, or http(s)
	// Quote has the voice read the file, as outside text. Of any other it gets the name.
	Quote bool `json:"quote,omitempty"`
}

// A Holder describes the client that holds the voice.
type Holder struct {
	Type       string `json:"type"`
	Label      string `json:"label,omitempty"`
	InstanceID string `json:"instanceId,omitempty"`
}

// A ToolCall is what the transcript shows of a tool's run.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Subject is the query, address or whatever else the call is about.
	Subject string `json:"subject,omitempty"`
	// SentTo is the other machine that learns of the Subject, if any.
	SentTo     string `json:"sentTo,omitempty"`
	DurationMs int64  `json:"durationMs"`
	Failed     bool   `json:"failed,omitempty"`
	Problem    string `json:"problem,omitempty"` // why it failed
}

// A ToolServer is an MCP server or an OpenAPI service.
type ToolServer struct {
	Name    string `json:"name"`
	Problem string `json:"problem,omitempty"`
}

// A Message is one entry of the conversation's history.
type Message struct {
	TurnID      string     `json:"turnId"`
	Role        Role       `json:"role"`
	Content     string     `json:"content"`
	Interrupted bool       `json:"interrupted,omitempty"`
	Attachments []string   `json:"attachments,omitempty"`
	At          int64      `json:"at,omitempty"`     // Unix milliseconds
	Origin      string     `json:"origin,omitempty"` // empty for an answer to the user
	Citations   []Citation `json:"citations,omitempty"`
}

// Hello is the body of a Connect event.
type Hello struct {
	ClientType       string `json:"clientType,omitempty"`
	ClientLabel      string `json:"clientLabel,omitempty"`
	ClientInstanceID string `json:"clientInstanceId,omitempty"`
	World

	VoiceEnabled  bool  `json:"voiceEnabled,omitempty"`
	OutputEnabled *bool `json:"outputEnabled,omitempty"` // defaults to VoiceEnabled
	InputEnabled  *bool `json:"inputEnabled,omitempty"`  // defaults to output
	TextOnly      bool  `json:"textOnly,omitempty"`
	Takeover      bool  `json:"takeover,omitempty"`

	// PushToTalk frames turns with InputStart and InputCommit. Without it audio is continuous, and a pause ends a turn.
	PushToTalk bool `json:"pushToTalk,omitempty"`
	// BinaryAudio asks for speech in binary frames.
	BinaryAudio bool `json:"binaryAudio,omitempty"`
	// NoDevice marks a client whose audio is files: it never competes for the voice, and sends no playback receipts.
	NoDevice bool `json:"noDevice,omitempty"`
	// These replace the settings' own. A model that is known to be another provider's, or is a provider's name, chooses that provider.
	RealtimeProvider string `json:"realtimeProvider,omitempty"`
	RealtimeModel    string `json:"realtimeModel,omitempty"`
	RealtimeVoice    string `json:"realtimeVoice,omitempty"`
}

// NodeStyle reports a client with a person at it that, like the Node edition's, uses none of our additions.
func (h *Hello) NodeStyle() bool { return !h.PushToTalk && !h.NoDevice }

// WantsSpeech reports whether the client takes spoken answers.
func (h *Hello) WantsSpeech() bool {
	if h.OutputEnabled != nil {
		return *h.OutputEnabled && !h.TextOnly
	}
	return h.VoiceEnabled && !h.TextOnly
}

// SendsSpeech reports whether the client has a microphone.
func (h *Hello) SendsSpeech() bool {
	if h.InputEnabled != nil {
		return *h.InputEnabled && !h.TextOnly
	}
	return h.WantsSpeech()
}
