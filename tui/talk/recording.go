package talk

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/widget"
)

const (
	meterBars = 7
	// deviceSearch is how long a recording waits for a microphone that was missing before.
	deviceSearch = 600 * time.Millisecond
)

type recording struct {
	key      rune // the talk key that was pressed last
	dictates bool // that key does
	began    time.Time
	heard    bool // the microphone has been open
	levels   [meterBars]float64
}

// TalkKey takes a key press before anything else does, and reports whether it was a key that records.
func (m *Model) TalkKey(key tea.Key, action keys.Action) (tea.Cmd, bool) {
	switch {
	case m.repeats(key):
	case action == keys.Talk, action == keys.Dictate:
		m.recording.key, m.recording.dictates = keys.Physical(key), action == keys.Dictate
		m.talkKey.SetComposed(keys.Composed(key))
	default:
		m.talkKey.OtherKey()
		return nil, false
	}
	return m.obey(m.talkKey.Press(time.Now(), key.IsRepeat)), true
}

// Letting go of ctrl first leaves the bare key repeating.
func (m *Model) repeats(key tea.Key) bool {
	return m.talkKey.Down() && keys.Physical(key) == m.recording.key
}

// Holds reports that key is down, and keeps a recording going.
func (m *Model) Holds(key tea.Key) bool { return m.repeats(key) && m.talkKey.Recording() }

func (m *Model) obey(action ptt.Action) tea.Cmd {
	switch action {
	case ptt.Start:
		return m.record()
	case ptt.Send:
		m.commit()
	}
	return nil
}

func (m *Model) record() tea.Cmd {
	m.line.Silence()
	// The key that wakes it has no recording to end, and speech will be heard anyway.
	if m.rouse() && !m.recording.dictates {
		m.talkKey.Stop()
		return nil
	}
	if m.muted {
		m.warn(m.text.Talk.Muted)
	} else if m.suspendedBy != "" {
		m.warn(fmt.Sprintf(m.text.Talk.Suspended, m.suspendedBy))
	}
	if m.muted || m.suspendedBy != "" || !m.canSend() {
		m.talkKey.Stop()
		return pick(m.typesOnly(), widget.Send(ShowModels{}), nil)
	}
	m.recording = recording{key: m.recording.key, dictates: m.recording.dictates, began: time.Now()}
	defer m.soundChanged()
	if m.recording.dictates {
		m.begin(m.line.Dictate())
		m.dictation = dictation{turn: m.turn}
		return nil
	}
	m.begin(m.line.Record(m.quiet, m.mayNameFiles()))
	m.spoken = spokenTurn{turn: m.turn, awaitsFiles: m.mayNameFiles()}
	if m.mayNameFiles() {
		return m.readFiles(m.turn)
	}
	return nil
}

// begin makes turn the one that the state line follows.
func (m *Model) begin(turn string) {
	m.turn, m.answering, m.failed, m.open[turn], m.notice = turn, false, false, true, notice{}
	m.browser = nil
	m.transcript.Follow()
}

func (m *Model) commit() {
	if m.micMissing() {
		m.giveUpOnMicrophone()
		return
	}
	m.line.Commit(m.turn)
}

// discard throws away the recording, if there is one.
func (m *Model) discard() {
	if m.talkKey.Recording() {
		m.talkKey.Stop()
		m.dropRecording()
	}
}

func (m *Model) dropRecording() {
	m.line.Discard()
	m.transcript.Discard(m.turn)
	m.endTurn(m.turn)
}

func (m *Model) expireTalkKey(now time.Time) tea.Cmd {
	action := m.talkKey.Expire(now)
	if action == ptt.Send && time.Since(m.recording.began) >= api.MaxTurnSeconds*time.Second {
		m.transcript.Note(fmt.Sprintf(pick(m.Dictating(), m.words.TooLong, m.text.Talk.TooLongRecorded), api.MaxTurnSeconds/60))
	}
	return m.obey(action)
}

// sampleMicrophone moves the level meter on by one bar.
func (m *Model) sampleMicrophone() {
	r := &m.recording
	if !m.talkKey.Recording() && !m.overhearing() {
		return
	}
	copy(r.levels[:], r.levels[1:])
	r.levels[meterBars-1] = m.line.Sound().Level
	if m.talkKey.Recording() && m.micMissing() && time.Since(r.began) >= deviceSearch {
		m.talkKey.Stop()
		m.giveUpOnMicrophone()
	}
}

func (m *Model) micMissing() bool { return !m.recording.heard && m.sound.Input.Fault.Unusable() }

func (m *Model) giveUpOnMicrophone() {
	m.dropRecording()
	m.warn(m.explain(audio.Input, m.sound.Input))
}

// soundChanged takes the devices' new state, and explains each fault as it arises.
func (m *Model) soundChanged() {
	before := m.sound
	m.sound = m.line.Sound()
	m.recording.heard = m.recording.heard || m.sound.Mic == audio.MicOpen
	m.reportFault(audio.Input, before.Input, m.sound.Input)
	m.reportFault(audio.Output, before.Output, m.sound.Output)
	if m.sound.EchoUncontrolled && !before.EchoUncontrolled {
		m.transcript.Note(m.words.HandsFree.Echo)
	}
	if m.sound.Headset && !m.toldOfHeadset {
		m.toldOfHeadset = true
		m.transcript.Note(m.text.Faults.Headset)
	}
}

func (m *Model) reportFault(direction audio.Direction, before, now audio.Condition) {
	switch now.Fault {
	case before.Fault, audio.NoFault:
	case audio.OpenFailed, audio.AllZero:
		m.transcript.Problem(m.explain(direction, now))
	default:
		m.transcript.Note(m.explain(direction, now))
	}
}

func (m *Model) explain(direction audio.Direction, c audio.Condition) string {
	text := &m.text.Faults
	device, missing := text.Microphone, text.NoMicrophone
	if direction == audio.Output {
		device, missing = text.Speaker, text.NoSpeaker
	}
	switch c.Fault {
	case audio.OpenFailed:
		return fmt.Sprintf(text.OpenFailed, device, c.Device, lang.Text(c.Detail))
	case audio.NameMissing:
		return fmt.Sprintf(text.NameMissing, device, c.Wanted, c.Device)
	case audio.NameAmbiguous:
		return fmt.Sprintf(text.NameAmbiguous, device, c.Wanted, c.Device)
	case audio.Reopened:
		return fmt.Sprintf(text.Reopened, device, c.Device)
	case audio.AllZero:
		return fmt.Sprintf(text.AllZero, c.Device)
	default:
		return missing
	}
}

// Keyboard says which key events to ask the terminal for.
//
// Input methods can break when every key comes as an escape code, so that is asked
// for only during a recording. With releases alone some kitty versions send Enter,
// Tab and Backspace twice, so those are asked for only on an empty draft, where
// the second does nothing. They must be on before the press: a tap can be over within a frame.
// Among the sources Enter does something, and nothing is typed.
func (m *Model) Keyboard(shown bool) tea.KeyboardEnhancements {
	busy := !m.talkKey.Idle() || shown && m.browser != nil
	return tea.KeyboardEnhancements{
		ReportEventTypes:           busy || shown && m.composer.Empty(),
		ReportAllKeysAsEscapeCodes: busy,
		ReportAssociatedText:       busy,
	}
}
