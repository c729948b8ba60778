// Package talk is the Talk view: the conversation, the composer, and the state of the voice.
package talk

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/assets"
	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/tui/composer"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/remote"
	"qwenaudio/tui/sources"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/transcript"
	"qwenaudio/tui/wire"
)

// Requests that the view makes of the root model.
type (
	// ShowHelp opens the help page.
	ShowHelp struct{}
	// ShowKeys opens the key monitor.
	ShowKeys struct{}
	// ShowSettings opens the Settings view, at the usage if Usage says so.
	ShowSettings struct{ Usage bool }
	// ShowModels opens the models screen; Asked says that the user called for it.
	ShowModels struct{ Asked bool }
)

// Options are what the view works with.
type Options struct {
	Context      context.Context
	Gateway      Gateway
	Line         *wire.Line
	SessionID    string
	NewSessionID func() string
	Mode         ptt.Mode
	Language     string
	// Hello is what the Line began with.
	Hello api.Hello
	// LocalModels says that this machine's models are the gateway's.
	LocalModels bool
	// Report answers a remote.Call.
	Report func(call remote.Call, report remote.Report, open bool)
}

type linkState int

const (
	connecting linkState = iota
	connected
	reconnecting
	unreachable
)

// A Model is the Talk view. It follows the conversation even while another page is shown.
type Model struct {
	options Options
	theme   *theme.Theme
	text    *assets.Text
	words   *words
	keys    keys.Table
	allKeys keys.Map

	session    string
	line       *wire.Line
	transcript *transcript.Transcript
	composer   *composer.Composer
	menu       menu
	preview    preview

	link      linkState
	linkError error
	wasLost   bool
	voice     api.Event // the latest VoiceConnection
	ready     api.Event // the latest VoiceReady
	wasReady  bool      // the voice has been, since it was chosen
	choice    choice
	before    choice // what a refused switch goes back to
	switching bool   // choice has yet to take effect
	holder    string // another client that has the voice

	turn      string          // our turn in progress, if any
	answering bool            // its answer has begun
	open      map[string]bool // our turns that are not done
	started   string          // the last turn that the gateway took up
	failed    bool            // our last turn did, and the gateway can ask it again
	spoken    spokenTurn
	reading   bool // the draft's files, to send it

	talkKey       *ptt.Machine
	recording     recording
	dictation     dictation
	handsFree     handsFree
	hotkey        hotkey
	sound         audio.Status
	toldOfHeadset bool
	quiet         bool
	muted         bool
	suspendedBy   string // the program that has the microphone for now

	work    work
	inquiry inquiry
	broken  map[string]string // tool servers' problems, by name

	width   int
	pen     sources.Pen
	browser *sources.Browser // nil unless the sources have the keys
	browsed string           // their turn

	notice notice
	clock  clock
}

// New returns the view of an empty conversation.
func New(t *theme.Theme, text *assets.Text, all keys.Map, o Options) *Model {
	return &Model{
		options: o, theme: t, text: text, keys: all.For(keys.InTalk), allKeys: all, line: o.Line, session: o.SessionID,
		words:      assets.Words[words]("talk", o.Language),
		transcript: transcript.New(t, text),
		pen:        sources.Pen{Theme: t, Text: &text.Sources},
		composer:   composer.New(t, &text.Talk),
		talkKey:    ptt.New(o.Mode, api.MaxTurnSeconds*time.Second),
		hotkey:     hotkey{gesture: ptt.New(ptt.Auto, unattended), due: map[string]remote.Call{}},
		open:       map[string]bool{},
	}
}

// Init connects.
func (m *Model) Init() tea.Cmd {
	m.soundChanged()
	return tea.Batch(m.line.Open(m.session), m.line.Listen, m.line.Watch)
}

// Update takes every message but key presses, the wheel and pastes, whichever page is shown.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case wire.News:
		cmds := []tea.Cmd{m.line.Listen}
		for _, item := range msg {
			cmds = append(cmds, m.hear(item))
		}
		return tea.Batch(cmds...)
	case wire.SoundChanged:
		m.soundChanged()
		return m.line.Watch
	case tea.KeyboardEnhancementsMsg:
		if msg.SupportsEventTypes() {
			m.talkKey.ExpectReleases()
		}
	case tea.KeyReleaseMsg:
		if keys.Physical(msg.Key()) == m.recording.key {
			return m.obey(m.talkKey.Release(time.Now()))
		}
	case tea.BlurMsg:
		return m.obey(m.talkKey.Blur(time.Now()))
	case filesRead:
		m.takeFiles(msg)
	case previewed:
		m.takePreview(msg)
	case remote.Call:
		return m.takeCall(msg)
	case remote.Untyped:
		m.composer.Insert(string(msg))
	case pathsFound:
		m.offerPaths(msg)
	case tasksListed:
		m.takeTasks(msg)
	case taskAnnounced:
		if msg.session == m.session {
			m.transcript.Result(msg.task, msg.turn)
		}
	case alarm:
		return m.wake(msg)
	}
	return nil
}

// Present tells the gateway that the user is here. It may be called for every key.
func (m *Model) Present() { m.line.Present() }

// Draft is the message that has yet to be sent.
func (m *Model) Draft() string { return m.composer.Message() }

// Note adds a remark to the conversation.
func (m *Model) Note(text string) { m.transcript.Note(lang.Text(text)) }

// Pause lets go of the microphone and the speaker before the program is suspended.
func (m *Model) Pause() {
	m.line.Silence()
	m.discard()
	m.doze()
}
