package firstrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/audio"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

func (s *soundStep) body(width, _ int) []string {
	w := &s.words.Sound
	rows := []string{s.deviceLine(audio.Input, w.Microphone, s.status.Input, width), s.deviceLine(audio.Output, w.Speaker, s.status.Output, width), ""}
	how := strings.ReplaceAll(w.How[string(s.options.Mode)], "{key}", s.keys.Key(keys.Talk, false))
	return slices.Concat(rows, theme.Wrap(s.theme.Muted.UnsetForeground(), how, width), []string{"", s.meter(), ""}, s.verdict(width))
}

func (s *soundStep) deviceLine(direction audio.Direction, label string, condition audio.Condition, width int) string {
	t, w := s.theme, &s.words.Sound
	label = "  " + theme.Pad(label, max(ansi.StringWidth(w.Microphone), ansi.StringWidth(w.Speaker))+3)
	name := plain.Line(condition.Device)
	switch {
	case condition.Fault == audio.NoDevice:
		name = t.Warning.Render(w.NoDevice)
	case condition.Wanted == "":
		name += t.Muted.Render(w.Default)
	}
	name = theme.Clip(name, width-ansi.StringWidth(label)-4)
	if direction != s.row {
		return label + "  " + name
	}
	return t.Accent.Bold(true).Render("▸"+label[1:]) + t.Accent.Render("‹ ") + name + t.Accent.Render(" ›")
}

func (s *soundStep) meter() string {
	t, state := s.theme, &s.text.State
	var levels [meterBars]float64
	if s.take != nil {
		levels = s.take.levels
	}
	switch bars := theme.Bars(levels[:]); {
	case s.talkKey.Recording() && s.status.Mic == audio.MicOpen:
		return t.Live.Render(bars) + " " + t.Live.Bold(true).Render(state.Listening)
	case s.talkKey.Recording():
		return t.Faint.Render(bars) + " " + t.Muted.Render(state.Waking)
	case s.status.Playing != "":
		return t.Accent.Render(bars + " " + s.words.Sound.Playing)
	default:
		return t.Faint.Render(bars)
	}
}

func (s *soundStep) verdict(width int) []string {
	t, w, faults := s.theme, &s.words.Sound, &s.text.Faults
	warn := func(text string) []string { return marked(t.Warning, "! ", text, width) }
	switch in, out := s.status.Input, s.status.Output; {
	case in.Fault == audio.NoDevice:
		return warn(faults.NoMicrophone)
	case in.Fault == audio.OpenFailed:
		return warn(fmt.Sprintf(faults.OpenFailed, faults.Microphone, in.Device, lang.Text(in.Detail)))
	case out.Fault == audio.OpenFailed:
		return warn(fmt.Sprintf(faults.OpenFailed, faults.Speaker, out.Device, lang.Text(out.Detail)))
	case out.Fault == audio.NoDevice:
		return warn(faults.NoSpeaker)
	case s.take == nil:
		return nil
	case s.talkKey.Recording():
		finish := s.words.Sound.Finish[string(s.talkKey.Gesture())]
		return marked(t.Muted, "", strings.ReplaceAll(finish, "{key}", s.keys.Key(keys.Talk, false)), width)
	case s.take.peak >= speechLevel:
		return marked(t.Good, "✓ ", w.Heard, width)
	case in.Fault == audio.AllZero:
		return warn(fmt.Sprintf(faults.AllZero, in.Device))
	}
	return warn(w.Quiet)
}

func (s *soundStep) hints() []keys.Hint {
	return []keys.Hint{s.hint(keys.Send, s.words.Next), s.keys.Sideways(s.words.Sound.Change)}
}
