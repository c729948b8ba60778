package talk

import (
	"cmp"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/tmux"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/remote"
)

// unattended is how long a hotkey's recording may last. Its user may not know that it is on.
const unattended = 5 * time.Minute

// A hotkey is `qwenaudio talk`. The key that runs it may be held, so its calls are read like presses of the talk key.
type hotkey struct {
	gesture *ptt.Machine
	call    remote.Call // the latest
	waiting bool        // its caller has had no report

	turn   string       // the recording that it follows
	order  remote.Order // which began that
	signed bool         // the user has been shown that it is listening
	// due holds the dictations for a pane that have ended, and await their words.
	due map[string]remote.Call
}

func (h *hotkey) mentions() (text string) {
	for _, source := range h.order.Attach {
		text += " @" + string(source)
	}
	return text
}

// place is where the user is, as far as we know.
func (h *hotkey) place() tmux.Place { return cmp.Or(h.order.Caller.Tmux, tmux.Here()) }

// Standing is for a hotkey that has several screens to choose from.
func (m *Model) Standing(usedAt time.Time) remote.Standing {
	return remote.Standing{Recording: m.talkKey.Recording(), HoldsVoice: m.link == connected && m.holder == "", UsedAt: usedAt}
}

func (m *Model) takeCall(call remote.Call) tea.Cmd {
	h, now := &m.hotkey, time.Now()
	m.Present()
	if h.waiting {
		m.report(remote.Report{State: remote.Unchanged})
	}
	h.call, h.waiting = call, true
	if m.talkKey.Recording() && h.turn == "" { // it was begun on the screen
		h.turn, h.signed = m.turn, true
		h.gesture.Latch(now)
	}
	switch call.Verb {
	case remote.Toggle:
		return m.obeyHotkey(h.gesture.Press(now, false))
	case remote.Start:
		h.signed = false
		return m.obeyHotkey(h.gesture.Latch(now))
	case remote.Stop:
		m.obeyHotkey(ptt.Send)
	case remote.Cancel:
		if m.Interrupt() && h.turn == "" {
			m.report(remote.Report{State: remote.Cancelled})
		}
	}
	h.gesture.Stop()
	h.gesture.OtherKey()
	return nil
}

func (m *Model) obeyHotkey(action ptt.Action) (cmd tea.Cmd) {
	switch h := &m.hotkey; {
	case action == ptt.Start:
		h.order, h.signed = h.call.Order, false
		m.rouse() // the talk key would stop at that, but this one has been promised a recording
		if cmd = m.latch(h.order.TypeInto != nil); m.talkKey.Recording() {
			h.turn = m.turn
		} else {
			m.leaveHotkey(remote.Report{State: remote.Failed, Problem: m.notice.text})
		}
	case action == ptt.Send && m.talkKey.Recording():
		m.talkKey.Stop()
		m.commit()
	}
	return cmd
}

// expireHotkey sends nothing that was merely forgotten: a question is dropped, and a dictation goes to the draft.
func (m *Model) expireHotkey(now time.Time) tea.Cmd {
	action := m.hotkey.gesture.Expire(now)
	if action != ptt.Send || now.Sub(m.recording.began) < unattended-time.Second {
		return m.obeyHotkey(action)
	}
	problem := fmt.Sprintf(pick(m.Dictating(), m.words.DictationForgotten, m.words.Forgotten), int(unattended.Minutes()))
	if m.Dictating() {
		m.obeyHotkey(ptt.Send)
	} else {
		m.discard()
	}
	m.transcript.Note(problem)
	m.leaveHotkey(remote.Report{State: remote.Failed, Problem: problem})
	return nil
}

// followHotkey reports what the last message did to a hotkey's recording, whatever that message was.
func (m *Model) followHotkey() {
	h := &m.hotkey
	for turn := range h.due {
		if !m.open[turn] {
			m.settleDictation(turn, m.whyLost())
		}
	}
	switch recording := m.talkKey.Recording() && m.turn == h.turn; {
	case h.turn == "":
		if h.waiting && h.gesture.Idle() {
			m.report(remote.Report{State: remote.Unchanged})
		}
	case recording:
		if !h.signed && m.sound.Mic == audio.MicOpen && !m.spoken.awaitsFiles {
			h.signed = true
			m.report(remote.Report{State: remote.Listening, Dictated: m.Dictating(), Attached: m.attached()})
		}
	case !m.open[h.turn]:
		m.leaveHotkey(m.whyLost())
	case h.order.TypeInto != nil:
		h.call.TypeInto = cmp.Or(h.call.TypeInto, h.order.TypeInto)
		h.due[h.turn] = h.call
		m.leaveHotkey(remote.Report{State: remote.Writing})
	case m.Dictating():
		m.leaveHotkey(remote.Report{State: remote.Unchanged})
	default:
		m.leaveHotkey(remote.Report{State: remote.Sent})
	}
}

// attached describes what goes with the recording.
func (m *Model) attached() (described []string) {
	if m.Dictating() {
		return nil
	}
	quotes := m.preview.quotes
	for _, quote := range quotes {
		described = append(described, quote.Describe(len(quotes)))
	}
	return append(described, m.spoken.files[min(len(quotes), len(m.spoken.files)):]...)
}

// whyLost explains a recording that came to nothing.
func (m *Model) whyLost() remote.Report {
	switch {
	case m.notice.text == m.text.Talk.Discarded, m.hotkey.call.Verb == remote.Cancel:
		return remote.Report{State: remote.Cancelled}
	case m.talkKey.Recording(): // the gateway has carried its sound over to this one
		return remote.Report{State: remote.Unchanged}
	}
	return remote.Report{State: remote.Failed, Problem: cmp.Or(pick(m.recording.dictates, m.dictation.problem, ""), m.notice.text, m.words.BrokeOff)}
}

// settleDictation reports whether the turn was a pane's, which is now over.
func (m *Model) settleDictation(turn string, report remote.Report) bool {
	call, due := m.hotkey.due[turn]
	if due {
		delete(m.hotkey.due, turn)
		m.options.Report(call, report, m.talkKey.Recording())
	}
	return due
}

func (m *Model) leaveHotkey(report remote.Report) {
	h := &m.hotkey
	h.turn, h.order = "", remote.Order{}
	h.gesture.Stop()
	m.report(report)
}

func (m *Model) report(report remote.Report) {
	m.hotkey.waiting = false
	m.options.Report(m.hotkey.call, report, m.talkKey.Recording())
}
