package standin

// Quirk switches on a behaviour that is unconfirmed, or differs between releases.
// A client must be right with it on and off.
type Quirk string

// Input.
const (
	BufferLimit     Quirk = "30s-buffer"        // audio past 30 s uncommitted draws an error and is lost
	SilenceRefused  Quirk = "silence-refused"   // a commit of pure silence is refused
	ShortRefused    Quirk = "short-refused"     // a commit under 0.5 s (OpenAI: 100 ms) is refused
	AnswersAgain    Quirk = "answers-again"     // a create with nothing new answers the previous turn, instead of failing
	NeedsUser       Quirk = "needs-user"        // a create is refused until history has a user message
	SmallFrames     Quirk = "small-frames"      // frames are limited to 256 KiB, not 1 MiB
	LateTranscript  Quirk = "late-transcript"   // the input transcript follows response.done
	DraftRestarts   Quirk = "draft-restarts"    // a draft's text restarts at each sentence
	NoDrafts        Quirk = "no-drafts"         // no transcript deltas
	AmbientEvents   Quirk = "ambient-events"    // a rejected sound ends in ambient events, not turn_invalid
	InterruptSwap   Quirk = "interrupt-swapped" // response.done comes before speech_started
	HeldOutput      Quirk = "held-output"       // a spoken turn is answered after 800 ms, unless it resumes
	OnlyUserItems   Quirk = "only-user-items"   // only user text and tool outputs can be added
	ForgetsCalls    Quirk = "forgets-calls"     // an open call is forgotten when the user speaks again
	SilentTruncate  Quirk = "silent-truncate"   // a truncate is ignored, not refused
	TruncateRefused Quirk = "truncate-refused"  // a truncate is refused, not ignored
	TruncateTrims   Quirk = "truncate-trims"    // a truncate trims history
	EarlyTruncate   Quirk = "early-truncate"    // a truncate before response.done leaves the whole text
)

// Replies.
const (
	AudioAfterCancel Quirk = "audio-after-cancel" // 150 ms more, and only then response.done
	SilentCancel     Quirk = "silent-cancel"      // no response.done follows a cancel
	HalfWrittenCall  Quirk = "half-written-call"  // a cancelled call gets no .done and stays in history
	ObeysOptions     Quirk = "obeys-options"      // the instructions and conversation of a response.create take effect
	OddAudio         Quirk = "odd-audio"          // audio deltas split samples
	DoneSwap         Quirk = "done-swapped"       // the transcript's .done comes before the audio's
	RepeatedDone     Quirk = "repeated-done"      // reply text comes as one transcript .done a sentence, with no deltas
	ExtraEvents      Quirk = "extra-events"       // events that a client has no use for, or has never seen
	OtherWording     Quirk = "other-wording"      // errors use their other reported messages, and snake case
)

// Sessions.
const (
	LaxFields         Quirk = "lax-fields"          // an unknown field draws no error; it is still a violation
	LockedTurnMode    Quirk = "locked-turn-mode"    // Omni locks turn_detection as Audio does
	SilentLock        Quirk = "silent-lock"         // a change to a locked turn mode gets no answer, not an error
	LockedVoice       Quirk = "locked-voice"        // Omni ignores a later voice as Audio does
	SilentUpdate      Quirk = "silent-update"       // session.update is not acknowledged
	SlowSlot          Quirk = "slow-slot"           // the one session stays taken for 200 ms after a disconnect
	Forbidden         Quirk = "forbidden"           // a bad key gets 403, not 401
	LateRefusal       Quirk = "late-refusal"        // a fatal fault passes the upgrade and comes as an error event
	WrongModelUntyped Quirk = "wrong-model-untyped" // a wrong model passes the upgrade and comes as a frame with no type
	WrongModelCloses  Quirk = "wrong-model-closes"  // a wrong model gets session.created, then close 1007
	IdleCode          Quirk = "idle-code"           // the idle close says response_idle_timeout, then 1007
	UserIdle          Quirk = "user-idle"           // it says user_idle_timeout, then 1007
	BareIdle          Quirk = "bare-idle"           // it is close 1007 and nothing else
)

// World is one way that the unconfirmed facts may turn out.
type World struct {
	Name   string
	Quirks []Quirk
}

// Worlds lists "none", "all", and then each of the dialect's quirks alone.
func Worlds(d Dialect) []World {
	worlds := []World{{Name: "none"}, {Name: "all"}}
	for _, group := range []struct {
		dialects Dialect
		quirks   []Quirk
	}{
		{every, []Quirk{OddAudio, ExtraEvents}},
		{hosted, []Quirk{ShortRefused, LateTranscript, AudioAfterCancel, LaxFields, LateRefusal}},
		{dashScope, []Quirk{SilenceRefused, NeedsUser, SmallFrames, DraftRestarts, InterruptSwap, HalfWrittenCall, DoneSwap,
			OtherWording, Forbidden, WrongModelUntyped, WrongModelCloses, IdleCode, UserIdle, BareIdle, SilentLock, ObeysOptions}},
		{Audio, []Quirk{BufferLimit, AnswersAgain, AmbientEvents, SilentTruncate}},
		{Omni, []Quirk{OnlyUserItems, ForgetsCalls, SilentCancel, LockedTurnMode, LockedVoice}},
		{OpenAI, []Quirk{EarlyTruncate}},
		{SpeechToSpeech, []Quirk{NoDrafts, HeldOutput, TruncateRefused, TruncateTrims, RepeatedDone, SilentUpdate, SlowSlot}},
	} {
		if group.dialects&d == 0 {
			continue
		}
		worlds[1].Quirks = append(worlds[1].Quirks, group.quirks...)
		for _, quirk := range group.quirks {
			worlds = append(worlds, World{string(quirk), []Quirk{quirk}})
		}
	}
	return worlds
}
