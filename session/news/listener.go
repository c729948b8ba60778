package news

import (
	"cmp"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

const (
	// maxTries is how often one thing is begun in one visit, if the user's turns keep cutting in.
	maxTries = 2
	// maxResults is how many are told at once. Others are only counted, and stay unread.
	maxResults = 3
	// closingHush is the silence that a spoken sentence ends with.
	closingHush = 300 * time.Millisecond
)

// A Conversation is what news needs of a session.
type Conversation interface {
	Nudge()
	Retract(*session.Notice)
}

// A Seat describes a client with a person in front of it.
type Seat struct {
	Conversation Conversation
	Send         func(api.Event)
	Locale       string
	// Zone is the user's; nil for this machine's.
	Zone *time.Location
	// HasVoice reports whether it holds the speaker, and TakeVoice also takes it if it is free.
	HasVoice, TakeVoice func() bool
	// Answerable reports whether words spoken here may settle a request.
	Answerable func(api.Authorization) bool
	// AwayAfter is how long without a key or a word means that the user has gone.
	AwayAfter time.Duration
	// Delay holds a result back, in case another follows.
	Delay time.Duration
	// ContextRunes is how much of the results the model is given.
	ContextRunes int
}

// A Listener is a Seat that has joined. Its announcer's lock guards it.
type Listener struct {
	Seat
	announcer *Announcer
	words     *wording

	activeAt time.Time
	silent   bool
	missed   bool           // there was news while the user was away
	tries    map[string]int // in this visit, by task or request
	asked    string         // the request that was last put to the user
	heardAt  time.Time      // when all of that question had been heard; zero until then
	dueAt    time.Time      // when a result that is held back may be told
}

// Join adds a listener, whose conversation must ask Next at each pause.
func (a *Announcer) Join(seat Seat) *Listener {
	l := &Listener{Seat: seat, announcer: a, words: newWording(seat.Locale, cmp.Or(seat.Zone, time.Local)), activeAt: time.Now(), tries: map[string]int{}}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners = append(a.listeners, l)
	return l
}

// Leave passes the news on to whoever remains.
func (l *Listener) Leave() {
	a := l.announcer
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners = slices.DeleteFunc(a.listeners, func(other *Listener) bool { return other == l })
	a.nudge()
}

// Present notes a sign of the user. After an absence, what they did not hear is told again.
func (l *Listener) Present() {
	a := l.announcer
	a.mu.Lock()
	defer a.mu.Unlock()
	if l.away() {
		clear(l.tries)
	}
	l.activeAt = time.Now()
	a.nudge()
}

// SetSilent chooses whether news is only shown.
func (l *Listener) SetSilent(silent bool) {
	l.announcer.mu.Lock()
	defer l.announcer.mu.Unlock()
	l.silent = silent
}

// Asked is the request that was last put to the user, if any.
func (l *Listener) Asked() string {
	l.announcer.mu.Lock()
	defer l.announcer.mu.Unlock()
	return l.asked
}

// Heard reports whether the question about a request had finished playing by then. If not, it is put again.
func (l *Listener) Heard(id string, by time.Time) bool {
	l.announcer.mu.Lock()
	defer l.announcer.mu.Unlock()
	heard := l.asked == id && !l.heardAt.IsZero() && by.Add(closingHush).After(l.heardAt)
	if !heard {
		delete(l.tries, id)
	}
	return heard
}

func (l *Listener) away() bool { return time.Since(l.activeAt) >= l.AwayAfter }

func (l *Listener) notify(event api.Event) {
	l.missed = l.missed || event.Task == nil || !isReminder(*event.Task)
	l.Send(api.Event{Type: api.Notification, Message: l.words.notification(event)})
}

// Next is what to tell the user now, or nil.
func (l *Listener) Next(onlyQuestions bool) *session.Notice {
	a := l.announcer
	pending, unread := a.source.Pending(), a.source.Unread()
	if len(pending)+len(unread) == 0 {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.chosen() != l {
		return nil
	}
	if notice := l.ring(unread); notice != nil {
		return notice
	}
	switch {
	case l.away():
		return nil
	// One question at a time, so that a yes can mean only one thing.
	case len(pending) > 0 && l.untold(pending[0].ID):
		l.asked, l.heardAt = pending[0].ID, time.Time{}
		question := l.words.ask(pending[0], l.Answerable(pending[0]))
		question.Entire = true
		return l.tell(question, []string{l.asked}, func(string) {
			a.mu.Lock()
			defer a.mu.Unlock()
			l.heardAt = time.Now()
		})
	case onlyQuestions:
		return nil
	}
	unread = slices.DeleteFunc(slices.Clone(unread), func(task api.Task) bool { return !l.untold(task.ID) })
	if len(unread) == 0 || l.holdBack() {
		return nil
	}
	told, others := l.newest(unread, maxResults)
	notice := l.words.results(told, others, l.ContextRunes, l.missed)
	l.missed = false
	return l.tell(notice, notice.TaskIDs, a.source.MarkRead)
}

// newest picks those to tell. The others are not begun in this visit.
func (l *Listener) newest(tasks []api.Task, most int) (told []api.Task, others int) {
	others = max(len(tasks)-most, 0)
	for _, task := range tasks[:others] {
		l.tries[task.ID] = maxTries
	}
	return tasks[others:], others
}

func (l *Listener) untold(id string) bool {
	_, busy := l.announcer.telling[id]
	return !busy && l.tries[id] < maxTries
}

func (l *Listener) holdBack() bool {
	if l.dueAt.IsZero() && l.Delay > 0 {
		l.dueAt = time.Now().Add(l.Delay)
		time.AfterFunc(l.Delay, l.Conversation.Nudge)
	}
	if time.Now().Before(l.dueAt) {
		return true
	}
	l.dueAt = time.Time{}
	return false
}

// tell claims ids for the notice until it has ended.
func (l *Listener) tell(notice *session.Notice, ids []string, heard func(id string)) *session.Notice {
	a := l.announcer
	for _, id := range ids {
		a.telling[id] = telling{notice, l}
	}
	notice.Silent = l.silent || !l.TakeVoice()
	notice.Ended = func(how session.Delivery) {
		for _, id := range ids {
			if how == session.Delivered {
				heard(id)
			}
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, id := range ids {
			delete(a.telling, id)
			if l.tries[id]++; how != session.Crowded {
				l.tries[id] = maxTries
			}
		}
		a.nudge()
	}
	return notice
}
