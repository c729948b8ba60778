package gateway

import (
	"context"
	"sync"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/usage"
	"qwenaudio/memory"
	"qwenaudio/session"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/recollect"
	"qwenaudio/session/tools/remember"
)

type memoryFeature struct {
	g       *gateway
	history *memory.History
	ledger  *memory.Ledger
	// tried holds the conversations that this gateway has taken up. One that failed waits for the next.
	tried sync.Map
	// reconciling makes each run see what the last one wrote.
	reconciling sync.Mutex
}

func (g *gateway) openMemory() *memoryFeature {
	m := &memoryFeature{g: g, ledger: memory.NewLedger(g.Config.Dirs.Runtime)}
	m.history = memory.NewHistory(g.Config.Dirs.Data, func(change api.MemoryChange, turnID string) {
		g.publish(api.Event{Type: api.MemoryChanged, Change: &change, TurnID: turnID})
	})
	own := g.ownWorld()
	secrets, err := m.store(own).Migrate()
	if m.warn("memory.migration_failed", err); secrets > 0 {
		g.Log.Warn("memory.secrets_not_migrated", "count", secrets)
	}
	if m.reconciles(own) {
		m.resume(own)
	}
	return m
}

func (m *memoryFeature) store(w world) *memory.Store { return memory.NewStore(m.history, w.settings) }

func (m *memoryFeature) tools(w world) tools.Set {
	m.notice(w)
	return remember.Tools(m.store(w))
}

// background runs work that the gateway stays for, unless it is leaving already.
func (m *memoryFeature) background(work func()) {
	if m.g.life.admit() {
		go func() {
			defer m.g.life.dismiss()
			work()
		}()
	}
}

// notice looks for hand edits beside the turn, which must not wait for a lock.
func (m *memoryFeature) notice(w world) {
	m.background(func() { m.warn("memory.history_failed", m.store(w).Notice()) })
}

func (m *memoryFeature) warn(event string, err error) {
	if err != nil {
		m.g.Log.Warn(event, "message", err)
	}
}

// noteSummary adds a conversation's summary to today's note, unless that might bring back what was erased.
func (m *memoryFeature) noteSummary(w world, sessionID, summary string) error {
	stored, err := session.ReadStored(m.g.conversations.dir, sessionID)
	if err != nil {
		return err
	}
	erased, err := m.g.recall.index.Erased()
	if err != nil || erased(summary) || recollect.Holds(stored.Recallable(), erased) {
		return err
	}
	var said []string
	for _, message := range ownWords(stored.Exchanges) {
		said = append(said, message.Text)
	}
	return m.store(w).NoteSummary(time.Now().In(w.zone), sessionID, summary, said)
}

// model is the one that the settings name for memory, or nil.
func (m *memoryFeature) model(w world, role string) memory.Model {
	if w.settings.Get(config.MemoryBaseURL) == config.Local {
		w.settings = w.settings.WithProvider(config.Local)
		return m.voiceModel(w, role)
	}
	endpoint, ok := memory.Endpoint(w.settings)
	if !ok {
		return nil
	}
	return memory.ModelAt(endpoint, func(used llm.Usage) {
		m.g.recordUsage(role, "memory")(endpoint.Model, usage.Tokens{Input: used.Input, Output: used.Output})
	})
}

func (m *memoryFeature) voiceModel(w world, role string) memory.Model {
	return func(ctx context.Context, instructions, text string) (string, error) {
		return m.g.consult(ctx, w, role, instructions, text)
	}
}
