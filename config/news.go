package config

// Announcements.
var (
	AwayAfter = &Setting{Name: "QWEN_AUDIO_AWAY_MS", Default: "180000", kind: number(1000, 86_400_000),
		Help: "After this long without a key or a word you count as away: news goes to the terminal's notifications, and is summed up when you return."}
	AnnouncementBatch = &Setting{Name: "QWEN_AUDIO_AGENT_ANNOUNCEMENT_BATCH_MS", Default: "0", kind: number(0, 1000),
		Help: "Holds a result back, so that others can join it."}
	AnnouncementQuiet = &Setting{Name: "QWEN_AUDIO_AGENT_ANNOUNCEMENT_QUIET_MS", Default: "0", kind: number(0, 2000),
		Help: "The pause to leave before a result. The longer of the two applies."}
	ResultContext = &Setting{Name: "QWEN_AUDIO_AGENT_RESULT_CONTEXT_MAX_CHARS", Default: "6000", kind: number(256, 30_000),
		Help: "How much of a result the voice's model is given. The screen has all of it."}
)

var newsSection = Section{"Announcements", []*Setting{AwayAfter, AnnouncementBatch, AnnouncementQuiet, ResultContext}}
