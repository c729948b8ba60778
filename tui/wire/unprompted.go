package wire

import (
	"time"

	"qwenaudio/internal/api"
)

// presenceGap is far below the minutes after which the gateway takes the user to be away.
const presenceGap = 10 * time.Second

// Unprompted reports the start of a turn that no user began, such as a task's announcement.
func Unprompted(e api.Event) bool {
	return e.Type == api.TurnStarted && e.Origin != "" && e.Origin != api.FromModel
}

// Present tells the gateway that the user is here, unless it has just been told.
func (l *Line) Present() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.presentAt) >= presenceGap {
		l.sendPresence()
	}
}

// Quiet stops the speech, and says whether unprompted turns are to be shown only.
func (l *Line) Quiet(on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silence()
	l.quiet = on
	l.sendPresence()
}

func (l *Line) sendPresence() {
	l.presentAt = time.Now()
	l.sendNow(api.Event{Type: api.Presence, Silent: l.quiet})
}

// admit makes a turn that the gateway began audible, unless a turn of ours has crossed it on the wire.
func (l *Line) admit(e api.Event) {
	if e.TurnID == l.unanswered {
		l.unanswered = ""
	}
	if Unprompted(e) {
		l.unprompted = e.TurnID
	} else if e.Type != api.TurnStarted || !e.HandsFree {
		return
	}
	if !l.quiet && l.recording == "" && l.held.turn == "" && l.unanswered == "" {
		l.audible = e.TurnID
	}
}

// decline says, once, that an unprompted turn's speech is not played, so that its news stays unread.
func (l *Line) decline(speech api.Event) {
	if speech.TurnID == l.unprompted && speech.ResponseID != l.cancelled {
		l.cancelled = speech.ResponseID
		l.sendNow(api.Event{Type: api.PlaybackCancelled, ResponseID: speech.ResponseID})
	}
}
