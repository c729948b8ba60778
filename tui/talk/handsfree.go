package talk

import (
	"fmt"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/wire"
)

// handsFree is the mode in which the microphone stays open, and the gateway finds the turns.
type handsFree struct {
	on     bool
	open   bool // the microphone is
	asleep bool
	phrase string // that would wake it; with none, it sleeps with the microphone closed
	// hearing is the turn that is being spoken.
	hearing string
	duplex  audio.Duplex
}

// UseAudioMode takes a value of config.AudioMode. Any but none starts hands-free.
func (m *Model) UseAudioMode(mode string) {
	m.handsFree.on = mode != ""
	m.handsFree.duplex = map[string]audio.Duplex{config.HalfDuplex: audio.HalfDuplex, config.FullDuplex: audio.FullDuplex}[mode]
}

func (m *Model) switchHandsFree() {
	h := &m.handsFree
	m.toggle(&h.on, m.words.HandsFree.On, m.words.HandsFree.Off)
	if h.asleep = false; h.on {
		m.muted = false
		m.line.TakeVoice()
	}
}

// Overhear keeps the microphone open while it should be. The root model calls it after every message, and may forbid it.
func (m *Model) Overhear(allowed bool) {
	h := &m.handsFree
	h.open = allowed && h.on && !m.muted && m.suspendedBy == "" && m.holder == "" && m.obstacle() == "" && m.link == connected &&
		(!h.asleep || h.phrase != "")
	m.line.Overhear(wire.Ear{Open: h.open, Asleep: h.asleep, Duplex: h.duplex})
}

// doze closes the microphone until the talk key is pressed.
func (m *Model) doze() {
	m.handsFree.asleep, m.handsFree.phrase = m.handsFree.on, ""
	m.Overhear(true)
}

// rouse reports whether there was a sleep to end.
func (m *Model) rouse() bool {
	h := &m.handsFree
	if !h.asleep || m.muted {
		return false
	}
	h.asleep = false
	m.line.Tell(api.Wake)
	m.line.TakeVoice()
	return true
}

func (m *Model) followHandsFree(e api.Event) {
	switch h := &m.handsFree; {
	case e.Type == api.HandsFreeState:
		h.asleep, h.phrase = e.State == api.Sleeping && h.on, ""
		// Another machine's gateway would have to be sent the room's sound, to listen for the phrase.
		if m.options.LocalModels {
			h.phrase = plain.Line(e.Text)
		}
	case e.Type == api.TurnStarted && e.HandsFree && h.open && !m.talkKey.Recording():
		m.turn, m.answering, m.failed, m.open[e.TurnID] = e.TurnID, false, false, true
		h.hearing, m.recording.levels = e.TurnID, [meterBars]float64{}
	case e.Type == api.VoiceState && e.State != api.Listening && e.TurnID == h.hearing:
		h.hearing = ""
	case e.Type == api.TranscriptFinal && e.Role == api.User && e.HandsFree && e.TurnID == m.turn:
		m.composer.Remember(e.Content)
		m.transcript.Follow()
	}
}

func (m *Model) overhearing() bool { return m.turn != "" && m.turn == m.handsFree.hearing }

// restingHandsFree is the state line between turns.
func (m *Model) restingHandsFree(hint func(string) string) []string {
	t, text, h := m.theme, &m.words.HandsFree, &m.handsFree
	switch {
	case !h.asleep:
		return []string{t.Good.Render("● ") + text.Ready, hint(text.Invite)}
	case h.phrase == "":
		return []string{t.Muted.Render("○ ") + text.Asleep, hint(text.WakeByKey)}
	}
	return []string{t.Muted.Render("○ ") + text.Asleep, hint(fmt.Sprintf(text.Wake, h.phrase))}
}

func (m *Model) halfDuplex() bool {
	return m.handsFree.open && (m.handsFree.duplex == audio.HalfDuplex || m.sound.EchoUncontrolled)
}
