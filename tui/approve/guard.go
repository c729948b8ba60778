package approve

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/keys"
)

const (
	// armingPause is how long a request must be in view, with no other typing, before a key can answer it.
	armingPause = 500 * time.Millisecond
	// answerPause must follow that key. Within it, another shows the first to be the start of a word, a repeat or a paste.
	answerPause = 250 * time.Millisecond
	// burstGap is less than a hand needs between two keys.
	burstGap = 30 * time.Millisecond
	// longestRepeatDelay is how long a key that is held may wait before it repeats.
	longestRepeatDelay = 1100 * time.Millisecond
)

// A guard tells an answer from keys that were meant for something else.
type guard struct {
	shownAt, armedAt time.Time

	choice   api.Decision      // made, and not yet sent
	chosenBy []tea.KeyPressMsg // the keys that made it
	sendAt   time.Time         // zero while the choice waits to be confirmed

	lastKey string // that the dialog kept
	lastAt  time.Time
	alarmAt time.Time
}

// An alarm is the time for which it was set.
type alarm time.Time

func (g *guard) armed() bool { return !time.Now().Before(g.armedAt) }

func (g *guard) reset() {
	g.disarm()
	g.shownAt = time.Now()
}

// invite forgets the typing so far, but not that the request takes time to see.
func (g *guard) invite() { g.armedAt = g.shownAt.Add(armingPause) }

// disarm drops the choice, and returns the keys that turned out not to be one.
func (g *guard) disarm() []tea.KeyPressMsg {
	typed := g.chosenBy
	g.choice, g.chosenBy, g.sendAt, g.armedAt = "", nil, time.Time{}, time.Now().Add(armingPause)
	return typed
}

// wake returns the decision whose time has come, if any.
func (g *guard) wake(at time.Time) (decision api.Decision) {
	if at.Equal(g.sendAt) {
		decision = g.choice
		g.disarm()
	}
	return decision
}

// Schedule sets the alarm for a choice, or for drawing the choices as armed. The root model calls it after every message.
func (m *Model) Schedule() tea.Cmd {
	g := &m.guard
	due := g.sendAt
	if due.IsZero() && m.Focused() && !g.armed() {
		due = g.armedAt
	}
	if due.IsZero() || due.Equal(g.alarmAt) {
		return nil
	}
	g.alarmAt = due
	return tea.Tick(time.Until(due), func(time.Time) tea.Msg { return alarm(due) })
}

// Armed reports that a key would now answer.
func (m *Model) Armed() bool { return m.Focused() && m.guard.armed() && !m.shown.sending }

// Choosing reports a choice that the next key would confirm or take back.
func (m *Model) Choosing() bool { return m.guard.choice != "" }

// Disarm is for a key that the dialog does not see, such as the talk key.
func (m *Model) Disarm() { m.guard.disarm() }

// Yield gives the keys back to a view that is occupied, as after a paste into it.
func (m *Model) Yield() {
	m.grabbed = false
	m.Disarm()
}

type option struct {
	decision api.Decision
	action   keys.Action
}

// offered lists the choices that the request has, in a fixed order.
func (r *request) offered() []option {
	all := []option{{api.Once, keys.AllowOnce}, {api.Always, keys.AllowAlways}, {api.WholeTask, keys.AllowTask}, {api.Reject, keys.Reject}}
	return slices.DeleteFunc(all, func(o option) bool { return lasting(o.decision) && !slices.Contains(r.Choices, o.decision) })
}

// lasting decisions reach beyond the request in view, so they are confirmed.
func lasting(decision api.Decision) bool { return decision == api.Always || decision == api.WholeTask }

func (r *request) decisionOf(action keys.Action) api.Decision {
	for _, o := range r.offered() {
		if o.action == action {
			return o.decision
		}
	}
	return ""
}

// Key takes a key while the dialog is Shown, and returns those that belong to the view beneath.
func (m *Model) Key(key tea.KeyPressMsg) (passed []tea.KeyPressMsg) {
	g, action, name := &m.guard, m.keys.Match(key.Key(), false), keys.Name(key.Key())
	gap, decision := time.Since(g.lastAt), m.shown.decisionOf(action)
	switch {
	case action == keys.Stop && g.choice != "":
		g.disarm()
	case action == keys.Stop:
		m.PutAside()
	case !m.Focused():
		return append(g.disarm(), key)
	case m.pane.Move(action):
	case g.choice != "" && action == keys.Send && gap >= burstGap:
		if g.sendAt.IsZero() && !key.IsRepeat {
			g.sendAt = time.Now().Add(answerPause)
		}
	case decision != "" && m.Armed() && g.choice == "" && !key.IsRepeat:
		if g.choice, g.chosenBy = decision, []tea.KeyPressMsg{key}; !lasting(decision) {
			g.sendAt = time.Now().Add(answerPause)
		}
	case decision != "" && name == g.lastKey && gap < longestRepeatDelay, decision != "" && m.grabbed:
		g.disarm()
	default:
		m.grabbed, g.lastKey = false, ""
		return append(g.disarm(), key)
	}
	g.lastKey, g.lastAt = name, time.Now()
	return nil
}

// Scroll takes the wheel.
func (m *Model) Scroll(lines int) { m.pane.Scroll(lines) }
