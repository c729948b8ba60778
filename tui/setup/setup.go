// Package setup is the screen that offers sets of models and downloads one.
package setup

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/models"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// armingPause keeps a prompt that appears by itself from taking a key meant for something else.
const armingPause = 425 * time.Millisecond

// A Store is what the screen needs of *models.Store.
type Store interface {
	Offers(models.Choice) []models.Offer
	Pull(context.Context, models.Choice, models.PullOptions) (models.Result, error)
}

// Options say what to offer.
type Options struct {
	Store  Store
	Choice models.Choice
	Prompt string
	// Unless the user Asked for the screen, it ignores Enter until there has been a pause after LastKey.
	Asked   bool
	LastKey time.Time
}

// Done asks the root model to close the screen, and to use Set unless it is empty.
type Done struct {
	Set   string
	Notes []string
}

type offersMsg []models.Offer

// A question waits for yes or no.
type question struct {
	text   string
	answer func(yes bool) tea.Cmd
	stall  bool // it is withdrawn if the download moves again
}

// A Model is the screen.
type Model struct {
	ctx     context.Context
	options Options
	theme   *theme.Theme
	text    *assets.Text
	keys    keys.Table

	loaded   bool
	offers   []models.Offer
	selected int
	problem  string // why the last pull failed
	remark   string

	pull     *pull
	mirror   bool
	question *question
	// fallback is a set that works but is slow, for a user who then leaves without a better one.
	fallback Done

	armed   bool
	lastKey time.Time
}

// New returns the screen.
func New(ctx context.Context, t *theme.Theme, text *assets.Text, table keys.Table, o Options) *Model {
	return &Model{ctx: ctx, options: o, theme: t, text: text, keys: table, armed: o.Asked, lastKey: o.LastKey}
}

// Init looks up the offers.
func (m *Model) Init() tea.Cmd {
	return func() tea.Msg { return offersMsg(m.options.Store.Offers(m.options.Choice)) }
}

// Update takes the results of the screen's own commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case offersMsg:
		m.takeOffers(msg)
	case pullMsg:
		if msg.from == m.pull {
			return m.follow(msg.news)
		}
	case spinMsg:
		if msg.of == m.pull {
			m.pull.frame++
			return m.pull.spin()
		}
	}
	return nil
}

// takeOffers keeps the selection on its set, wherever that now stands.
func (m *Model) takeOffers(offers []models.Offer) {
	if len(m.offers) > 0 {
		set := m.offers[m.selected].Set
		m.selected = max(slices.IndexFunc(offers, func(offer models.Offer) bool { return offer.Set == set }), 0)
	}
	m.loaded, m.offers = true, offers
}

// Key takes a key press.
func (m *Model) Key(key tea.KeyPressMsg, action keys.Action) tea.Cmd {
	m.armed = m.armed || time.Since(m.lastKey) >= armingPause || action == keys.Previous || action == keys.Next
	m.lastKey = time.Now()
	deliberate := m.armed && !key.IsRepeat
	switch {
	case action == keys.Quit:
		return tea.Quit
	case m.question != nil:
		if action == keys.Stop || deliberate && (action == keys.Yes || action == keys.No) {
			answer := m.question.answer
			m.question = nil
			return answer(action == keys.Yes)
		}
	case m.pull != nil:
		if action == keys.Stop {
			m.stopPull()
			m.remark = m.text.Setup.Cancelled
			return m.Init()
		}
	case action == keys.Stop:
		return widget.Send(m.fallback)
	case action == keys.Previous:
		m.selected = max(m.selected-1, 0)
	case action == keys.Next:
		m.selected = max(min(m.selected+1, len(m.offers)-1), 0)
	case action == keys.Send && deliberate && len(m.offers) > 0:
		return m.startPull()
	}
	return nil
}

func (m *Model) ask(q question) { m.question, m.armed = &q, false }

func (m *Model) follow(news tea.Msg) tea.Cmd {
	switch news := news.(type) {
	case []models.Part:
		m.pull.plan = news
	case models.Progress:
		m.progressed(news)
	case confirmation:
		m.ask(question{text: lang.Text(news.question), answer: func(yes bool) tea.Cmd {
			news.reply <- yes
			return nil
		}})
	case outcome:
		m.stopPull()
		if news.err != nil {
			return m.failed(news.err)
		}
		return m.succeeded(news.result)
	}
	return m.pull.listen
}

// progressed offers the mirror once for each stall. It is a third party, so it is never used unasked.
func (m *Model) progressed(now models.Progress) {
	stalls := now.Stalled && !m.pull.progress.Stalled
	m.pull.progress = now
	switch {
	case m.question != nil && m.question.stall && !now.Stalled:
		m.question = nil
	case m.question == nil && stalls && !m.mirror:
		m.ask(question{stall: true, text: fmt.Sprintf(m.text.Setup.Stalled, models.MirrorHost), answer: func(yes bool) tea.Cmd {
			if m.mirror = yes; !yes {
				return nil
			}
			m.stopPull()
			return m.startPull()
		}})
	}
}

func (m *Model) failed(err error) tea.Cmd {
	m.problem, m.armed = fmt.Sprintf(m.text.Setup.Failed, m.offers[m.selected].Set, lang.Text(err.Error())), false
	if next := m.nextSmaller(); next >= 0 {
		m.selected, m.remark = next, fmt.Sprintf(m.text.Setup.TryNext, m.offers[next].Set)
	}
	return m.Init()
}

// nextSmaller returns the index of the set to fall back to, or -1. A larger one may not suit this machine.
func (m *Model) nextSmaller() int {
	next := -1
	for i, offer := range m.offers {
		if offer.Size < m.offers[m.selected].Size && (next < 0 || offer.Size > m.offers[next].Size) {
			next = i
		}
	}
	return next
}

func (m *Model) succeeded(result models.Result) tea.Cmd {
	text, offer := &m.text.Setup, m.offers[m.selected]
	done := Done{Set: offer.Set, Notes: append([]string{fmt.Sprintf(text.Ready, offer.Set)}, result.Notes...)}
	if !result.Slow {
		return widget.Send(done)
	}
	seconds := result.FirstToken.Seconds()
	done.Notes = append(done.Notes, fmt.Sprintf(text.SlowAnyway, offer.Set, seconds))
	smaller := m.nextSmaller()
	if smaller < 0 {
		return widget.Send(done)
	}
	m.fallback, m.selected = done, smaller
	m.ask(question{
		text: fmt.Sprintf(text.Slow, offer.Set, seconds, m.offers[smaller].Set),
		answer: func(yes bool) tea.Cmd {
			if yes {
				return m.startPull()
			}
			return widget.Send(done)
		},
	})
	return m.Init()
}
