package talk

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// An activity is what the conversation is doing. It is worked out afresh
// from the link, the voice and the devices each time, so it cannot go stale.
type activity int

const (
	ready activity = iota
	voiceBusy
	voiceUnavailable
	offline
	// The rest are animated.
	dialling
	loading
	waking
	listening
	thinking
	speaking
)

func (a activity) animated() bool { return a >= dialling }

// busy reports an answer to stop. A quick one can be over before its sound begins.
func (m *Model) busy() bool { return m.turn != "" || m.sound.Playing != "" || m.line.HasSpeech() }

func (m *Model) activity() activity {
	switch {
	case m.talkKey.Recording() && m.sound.Mic == audio.MicOpen:
		return listening
	case m.talkKey.Recording():
		return waking
	case m.sound.Playing != "":
		return speaking
	case m.overhearing():
		return listening
	case m.link == unreachable:
		return offline
	case m.link != connected || m.voice.State == "":
		return dialling
	case m.voice.State == api.Unavailable && m.turn == "":
		return voiceUnavailable
	case m.voice.State == api.Connecting:
		return loading
	case m.busy():
		return thinking
	case m.holder != "":
		return voiceBusy
	}
	return ready
}

// StateLine shows the conversation on the left and the devices on the right. Every page
// has it, and names the key that talks there, if one does.
func (m *Model) StateLine(width int, talkKey string) string {
	devices := m.deviceState()
	parts := m.conversationState(talkKey)
	return theme.Spread(m.theme.Fit(width-ansi.StringWidth(devices)-2, parts...), devices, width)
}

func (m *Model) conversationState(talkKey string) []string {
	t, text := m.theme, &m.text.State
	spin := func(label string) string { return t.Accent.Render(theme.Spinner(m.clock.frame) + " " + label) }
	hint := func(format string) string {
		if talkKey == "" || !m.canTalk() {
			return ""
		}
		return t.Muted.Render(strings.ReplaceAll(format, "{key}", talkKey))
	}
	var kept string
	if m.turn != "" {
		kept = t.Muted.Render(text.Kept)
	}
	listens, finish, waits := text.Listening, text.Finish, text.Thinking
	if m.Dictating() {
		listens, finish, waits = m.words.Dictating, m.words.Finish, m.words.Transcribing
	}
	switch m.activity() {
	case listening:
		label := t.Live.Render(theme.Bars(m.recording.levels[:])) + " " + t.Live.Bold(true).Render(listens)
		if !m.talkKey.Recording() {
			return []string{label}
		}
		return []string{label, hint(finish[string(m.talkKey.Gesture())]), t.Muted.Render(theme.Clock(time.Since(m.recording.began)))}
	case waking:
		return []string{spin(text.Waking), hint(finish[string(m.talkKey.Gesture())])}
	case speaking:
		return []string{t.Accent.Render(theme.Ripple(m.clock.frame) + " " + text.Speaking), hint(text.Stop)}
	case offline:
		return []string{t.Danger.Render("✕ " + text.Offline), kept}
	case dialling:
		return []string{spin(pick(m.link == reconnecting, text.Reconnecting, text.Connecting)), kept}
	case voiceUnavailable:
		return m.voiceFault()
	case loading:
		return []string{spin(m.readying()), kept}
	case thinking:
		return []string{spin(pick(m.answering, text.Answering, waits))}
	case voiceBusy:
		return []string{t.Warning.Render("○ " + fmt.Sprintf(text.Busy, m.holder)), hint(text.Take)}
	}
	if m.handsFree.on {
		return m.restingHandsFree(hint)
	}
	return []string{t.Good.Render("● ") + text.Ready, hint(text.Invite[string(m.options.Mode)])}
}

func (m *Model) inCloud() bool { return m.voice.Provider != "" && m.voice.Provider != config.Local }

func (m *Model) readying() string {
	text := &m.text.State
	if !m.inCloud() {
		return text.Loading
	}
	return fmt.Sprintf(pick(m.wasReady, text.ReconnectingTo, text.ConnectingTo), plain.Line(m.voice.Provider))
}

// voiceFault tells the network's fault from the provider's. What to do about either is in the conversation.
func (m *Model) voiceFault() []string {
	t, text, provider := m.theme, &m.text.State, plain.Line(m.voice.Provider)
	label, detail := text.Unavailable, plain.Line(lang.Text(m.voice.Message))
	switch {
	case m.typesOnly():
		return []string{t.Warning.Render("○ " + m.words.TypesOnly), t.Muted.Render(m.words.GetSpeech)}
	case m.lacksModels():
		return []string{t.Warning.Render("○ " + text.NoModels)}
	case m.voice.Code == api.NetworkDown:
		label, detail = fmt.Sprintf(text.NetworkDown, provider), text.TriesAgain
	case m.voice.Code == api.ProviderRefused:
		label, detail = fmt.Sprintf(text.Refused, provider), text.TriesAgain
	}
	return []string{t.Danger.Render("✕ " + label), t.Muted.Render(detail)}
}

func (m *Model) deviceState() string {
	t, text := m.theme, &m.text.State
	flag := func(on bool, label string) string { return pick(on, t.Warning.Render(label), "") }
	style, mic := m.micState()
	// A recording fills the left side, and goes on while there is no link.
	unlinked := m.talkKey.Recording() && (m.link != connected || m.inCloud() && m.voice.State == api.Connecting)
	return t.Dot(
		flag(unlinked, pick(m.wasReady, text.Reconnecting, text.Connecting)),
		flag(m.quiet, text.Quiet),
		flag(m.halfDuplex(), m.words.HandsFree.Half),
		flag(m.sound.Output.Fault.Unusable() && !m.quiet, text.NoSpeaker),
		flag(m.muted, text.MicMuted),
		flag(m.suspendedBy != "", text.MicSuspended),
		style.Render(mic),
	)
}

func (m *Model) micState() (lipgloss.Style, string) {
	t, text := m.theme, &m.text.State
	switch {
	case m.sound.Input.Fault.Unusable():
		return t.Warning, "✕ " + text.NoMic
	case m.sound.Mic == audio.MicClosed:
		return t.Muted, "○ " + text.MicClosed
	case m.sound.Input.Fault == audio.AllZero:
		return t.Danger, "● " + text.MicSilent
	case m.sound.Mic == audio.MicWaking:
		return t.Warning, "◌ " + text.MicWaking
	case m.talkKey.Recording() || m.handsFree.open:
		return t.Live, "● " + text.MicOpen
	}
	return t.Warning, "● " + text.MicWarm
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
