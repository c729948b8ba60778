package remote

import (
	"context"
	"errors"
	"strings"
	"time"

	"qwenaudio/assets"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/notify"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tmux"
)

const (
	// statusOption holds a word for tmux's status line while the microphone is open.
	statusOption = "@qwenaudio"

	glance, reading = time.Second, 5 * time.Second
)

// A Caller is where an order came from, which is where its user is looking.
type Caller struct {
	Tmux tmux.Place `json:"tmux"`
	// Desktop says that it has neither tmux nor a terminal.
	Desktop bool `json:"desktop,omitempty"`
}

type words struct {
	States          map[State]string
	Dictating, With string
}

// Words says what happened in a line. It is empty if nothing did.
func (r Report) Words(language string) string {
	text := assets.Words[words]("remote", language)
	switch {
	case r.State == Failed:
		return plain.Line(lang.In(language, r.Problem))
	case r.State == Listening && r.Dictated:
		return text.Dictating
	case len(r.Attached) > 0:
		return text.States[r.State] + text.With + strings.Join(r.Attached, ", ")
	}
	return text.States[r.State]
}

// Show tells a user who has no terminal to read. If that fails there is nowhere else to say so.
func (c Caller) Show(report Report, language string) {
	message, stay := report.Words(language), glance
	if report.State == Failed || len(report.Attached) > 0 {
		stay = reading
	}
	switch {
	case message == "":
	case c.Tmux.Inside():
		_ = c.Tmux.Tell(context.Background(), "qwenaudio: "+message, stay)
	case c.Desktop && report.State != Writing:
		_ = notify.Desktop(context.Background(), message)
	}
}

// signs keeps statusOption true.
type signs struct {
	language string
	lit      tmux.Place
}

func (s *signs) show(to Caller, report Report, open bool) {
	if !open || report.State == Listening {
		s.clear()
	}
	if open && report.State == Listening && to.Tmux.Inside() {
		s.lit = to.Tmux
		_ = s.lit.Set(context.Background(), statusOption, Report{State: Listening, Dictated: report.Dictated}.Words(s.language))
	}
	to.Show(report, s.language)
}

func (s *signs) clear() {
	if s.lit.Inside() {
		_ = s.lit.Set(context.Background(), statusOption, "")
		s.lit = tmux.Place{}
	}
}

// Fail shows an error that came before any screen took the order. A screen that was killed may have left its sign on.
func (c Caller) Fail(err error, language string) {
	left := signs{language: language}
	if errors.Is(err, errNoScreen) || errors.Is(err, errScreenLeft) {
		left.lit = c.Tmux
	}
	left.show(c, Report{State: Failed, Problem: err.Error()}, false)
}
