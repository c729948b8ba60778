package assets

// Text is the words that the screen's parts share, in one language; a view's own are in text/PART.
// Some are formats for package fmt, and {key} is the talk key.
type Text struct {
	Transcript TranscriptText
	Talk       TalkText
	Tasks      TasksText
	Sources    SourcesText
	Context    ContextText
	Memory     MemoryText
	State      StateText
	Faults     FaultText
	Setup      SetupText
	Pages      PagesText
	Footer     FooterText
	// Actions and Commands describe the keys and the slash commands, by name.
	Actions, Commands map[string]string
}

// TranscriptText labels the entries of the conversation.
type TranscriptText struct {
	You, Assistant, Interrupted, ToolFailed, Untranscribed string
	SentTo, LeavesMachine, MoreLines                       string
}

// TalkText is the Talk view's welcome and its notices.
type TalkText struct {
	Welcome                                              map[string]string // by talk mode
	WelcomeType, Placeholder, Trial, TrialShort          string
	Paste, TooLong, UnknownCommand, NoArguments          string
	Copied, NothingToCopy, QuietOn, QuietOff             string
	Muted, Unmuted, NoSpeech, Discarded, TooLongRecorded string
	Suspended                                            string
	Dropped, Reconnected, Unreachable, Unavailable       string
	NoModels, RemoteModels, VoiceTaken, NewConversation  string
	OneName, NoSuchPath, Switched, InUse, Provider       string
	Current                                              map[string]string // by command
	Choices, NoChoices, ServerBroken, ServerBack         string
}

// StateText is the state line.
type StateText struct {
	Invite, Finish                                         map[string]string // by talk mode
	Connecting, Reconnecting, Offline, Loading, Kept       string
	Unavailable, NoModels, Ready, Busy, Take, Someone      string
	Waking, Listening, Thinking, Answering, Speaking, Stop string
	MicClosed, MicWaking, MicOpen, MicWarm, MicMuted       string
	MicSuspended                                           string
	ConnectingTo, ReconnectingTo                           string
	NetworkDown, Refused, TriesAgain                       string
	NoMic, MicSilent, NoSpeaker, Quiet                     string
}

// FaultText explains what is wrong with a sound device.
type FaultText struct {
	Microphone, Speaker, NoMicrophone, NoSpeaker, OpenFailed string
	NameMissing, NameAmbiguous, Reopened, AllZero, Headset   string
}

// SetupText is the screen that downloads models.
type SetupText struct {
	Stages, Kinds                                       map[string]string
	Title, Intro, Recommended, Installed, InUse, Trial  string
	ToDownload, Unknown, NoSets, Getting, Of, Remaining string
	Stalled, Failed, TryNext, Slow, SlowAnyway, Ready   string
	Cancelled                                           string
}

// PagesText is the help page and the key monitor.
type PagesText struct {
	Keys, Commands, Typing                                string
	Monitor, Releases, NoReleases, Press, Repeat, Release string
	Focus, Blur                                           string
}

// FooterText says in a word or two what a key would do now.
type FooterText struct {
	Talk, Send, Discard, Stop, Newline, Complete, Run, Choose string
	Commands, Help, Copy, Quit, Clear, Scroll, Latest, Back   string
	Download, Use, Cancel, Yes, No, Retry, Undo               string
}

// TextFor returns the text for a language or locale: Chinese for any that starts with "zh", and otherwise English.
func TextFor(language string) *Text { return Words[Text]("", language) }
