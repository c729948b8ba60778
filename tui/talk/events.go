package talk

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/widget"
	"qwenaudio/tui/wire"
)

// hear takes one item of the line's news.
func (m *Model) hear(item tea.Msg) tea.Cmd {
	switch item := item.(type) {
	case wire.Up:
		m.link, m.voice, m.holder, m.suspendedBy = connected, api.Event{}, "", ""
		if m.wasLost {
			m.wasLost = false
			m.transcript.Note(m.text.Talk.Reconnected)
		}
		return m.listTasks()
	case wire.Dropped:
		m.link, m.wasLost, m.failed = reconnecting, true, false
		m.transcript.SettleAll(item.Recording)
		m.stopCompacting()
		for turn := range m.open {
			if turn != item.Recording {
				m.endTurn(turn)
			}
		}
		m.transcript.Problem(m.text.Talk.Dropped)
	case wire.Unreachable:
		m.link, m.linkError, m.wasLost = unreachable, item.Err, true
		m.transcript.Problem(m.obstacle())
	case wire.Panic:
		panic(item)
	case api.Event:
		if m.followDictation(item) {
			return nil
		}
		m.followHandsFree(item)
		m.followTurn(item)
		return tea.Batch(m.followWork(item), m.followVoice(item))
	}
	return nil
}

// followTurn shows every turn of the conversation, whichever client began it.
func (m *Model) followTurn(e api.Event) {
	switch e.Type {
	case api.History:
		m.transcript.Merge(e.Messages, func(turn string) bool { return m.open[turn] || m.work.began(turn) })
	case api.TurnStarted:
		m.turnStarted(e)
	case api.TranscriptDelta:
		m.transcript.Draft(e.TurnID, e.Role, e.Content, e.Replace)
		if e.TurnID == m.turn && e.Role == api.Assistant {
			m.answerBegan()
		}
	case api.TranscriptFinal:
		m.transcript.Final(e.TurnID, e.Role, e.Content)
		m.transcript.Attach(e.TurnID, e.Attachments)
		m.transcript.Cite(e.TurnID, e.Citations)
		if e.Role == api.User && e.TurnID == m.spoken.turn {
			m.filesWent()
			m.composer.Remember(e.Content)
		}
	case api.TranscriptDiscard:
		m.noWords(e)
	case api.ResponseInterrupted:
		m.transcript.Interrupt(e.TurnID)
	case api.Warning:
		m.transcript.Warn(lang.Text(e.Message))
	case api.Error:
		m.transcript.Fail(e.TurnID, lang.Text(e.Message))
		if e.TurnID == "" {
			m.stopCompacting()
		}
		if e.TurnID == m.turn && m.turn != "" {
			// The gateway keeps no question that it refused, and only the start of one that was still being spoken.
			m.failed = e.TurnID == m.started && !m.talkKey.Recording()
		}
	case api.TurnDone:
		if e.TurnID == m.turn {
			m.discard()
		}
		m.endTurn(e.TurnID)
	}
}

// followWork shows what tools, tasks and memory do.
func (m *Model) followWork(e api.Event) tea.Cmd {
	switch {
	case e.Type == api.TurnStarted:
		return m.fetchAnnounced(e)
	case e.Type == api.ToolServers:
		m.serversChanged(e.Servers)
	case e.Tool != nil:
		m.transcript.Tool(e.TurnID, *e.Tool, e.Type == api.ToolDone, !m.inCloud())
		m.transcript.Cite(e.TurnID, e.Citations)
	case e.Task != nil:
		m.taskChanged(*e.Task, e.Type == api.TaskCompleted || e.Type == api.TaskFailed)
	case e.Change != nil:
		m.transcript.Remember(e.TurnID, *e.Change)
	case e.Context != nil:
		m.contextChanged(e.Reason, *e.Context)
	}
	return nil
}

// serversChanged tells of each tool server once when it breaks, and once when it works again.
func (m *Model) serversChanged(servers []api.ToolServer) {
	was := m.broken
	m.broken = map[string]string{}
	for _, server := range servers {
		switch m.broken[server.Name] = server.Problem; server.Problem {
		case was[server.Name]:
		case "":
			m.transcript.Note(fmt.Sprintf(m.text.Talk.ServerBack, server.Name))
		default:
			m.transcript.Warn(fmt.Sprintf(m.text.Talk.ServerBroken, server.Name, lang.Text(server.Problem)))
		}
	}
}

// turnStarted takes a turn that the program began for ours, so that it is stopped like any answer.
func (m *Model) turnStarted(e api.Event) {
	switch {
	case !wire.Unprompted(e):
		m.started = e.TurnID
	case m.turn == "":
		m.turn, m.answering, m.failed, m.open[e.TurnID] = e.TurnID, true, false, true
	}
}

// answerBegan is proof that the voice works, whatever was last said of it.
func (m *Model) answerBegan() {
	m.answering, m.before = true, m.choice
	if m.voice.State == api.Unavailable && !m.typesOnly() {
		m.voice = api.Event{State: api.Connected, Provider: m.voice.Provider}
	}
}

func (m *Model) noWords(e api.Event) {
	if e.Reason == api.Untranscribed {
		m.transcript.Untranscribed(e.TurnID)
		if e.TurnID == m.spoken.turn {
			m.filesWent()
		}
		return
	}
	if e.Reason == api.Reopened {
		m.transcript.Reopen(e.TurnID)
	}
	m.transcript.Discard(e.TurnID)
	if e.Reason == api.NoSpeech && !e.HandsFree && e.TurnID == m.turn {
		m.warn(m.text.Talk.NoSpeech)
	}
}

func (m *Model) endTurn(turn string) {
	m.transcript.Settle(turn)
	delete(m.open, turn)
	if turn == m.turn {
		m.turn = ""
	}
}

func (m *Model) followVoice(e api.Event) tea.Cmd {
	switch e.Type {
	case api.VoiceConnection:
		if m.voice = e; e.State != api.Unavailable {
			break
		}
		spoke := m.talkKey.Recording()
		if e.Code == api.ModelsMissing {
			m.discard()
		}
		if m.typesOnly() && !spoke {
			break
		}
		if m.lacksModels() {
			return widget.Send(ShowModels{})
		}
		m.transcript.Problem(m.whyUnavailable())
	case api.VoiceReady:
		m.voiceReady(e)
	case api.VoiceOwnership:
		if m.holder = ""; e.State == api.Busy {
			m.holder = m.nameOf(e.Holder)
		}
	case api.VoiceDeactivated:
		m.holder = m.nameOf(e.Holder)
		m.discard()
		m.inform(fmt.Sprintf(m.text.Talk.VoiceTaken, m.holder))
	case api.InputSuspend:
		m.suspendedBy = m.nameOf(&api.Holder{Label: e.Owner})
		m.discard()
		m.line.CloseMicrophone()
		m.inform(fmt.Sprintf(m.text.Talk.Suspended, m.suspendedBy))
	case api.InputResume:
		m.suspendedBy = ""
	}
	return nil
}

func (m *Model) nameOf(holder *api.Holder) string {
	if holder == nil {
		return m.text.State.Someone
	}
	return cmp.Or(plain.Line(holder.Label), m.text.State.Someone)
}

func (m *Model) lacksModels() bool { return m.voice.Code == api.ModelsMissing && m.options.LocalModels }

// typesOnly reports that only the speech models are missing, so that the user's own endpoint can answer in text.
func (m *Model) typesOnly() bool {
	return m.link == connected && m.lacksModels() && config.Values(m.options.Hello.Settings).Get(config.LLMBaseURL) != ""
}

// obstacle says why no turn can be taken now. A gateway or voice that is only starting
// is none, as the turn waits; nor is a voice that failed, as the turn tries it again.
func (m *Model) obstacle() string {
	switch {
	case m.link == unreachable:
		return fmt.Sprintf(m.text.Talk.Unreachable, lang.Text(m.linkError.Error()))
	case m.link != connected || m.voice.Code != api.ModelsMissing:
		return ""
	case m.lacksModels():
		return m.text.Talk.NoModels
	}
	return m.whyUnavailable()
}

func (m *Model) whyUnavailable() string {
	if m.voice.Code == api.NetworkDown || m.voice.Code == api.ProviderRefused {
		return lang.Text(m.voice.Message)
	}
	return fmt.Sprintf(m.text.Talk.Unavailable, lang.Text(m.voice.Message))
}

// canSend reports whether a turn may begin. If not it says why, and has another try at the cause.
func (m *Model) canSend() bool {
	why := m.obstacle()
	if why != "" {
		m.warn(why)
		m.failed = false
		m.line.Retry()
	}
	return why == ""
}
