package gateway

import (
	"context"
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/session"
)

// reconcileLimit allows for a local model that must first be loaded.
const reconcileLimit = 5 * time.Minute

func (m *memoryFeature) reconciles(w world) bool {
	return w.settings.On(config.MemoryAuto) && m.model(w, "") != nil
}

// conversationBegan is called when a client connects to a conversation.
func (m *memoryFeature) conversationBegan(w world, id string) {
	m.notice(w)
	if !m.reconciles(w) {
		return
	}
	beganAt := time.Now().UnixMilli()
	m.background(func() {
		if w.settings.On(config.StoreConversations) {
			m.warn("memory.ledger_failed", m.ledger.Begin(id, w.settings, beganAt))
		}
		m.resume(w)
	})
}

// conversationEnded is called when its last client has left, and must not wait.
func (m *memoryFeature) conversationEnded(w world, id string, exchanges []session.Exchange) {
	if !m.reconciles(w) {
		return
	}
	endedAt := time.Now().UnixMilli()
	m.tried.Store(id, true)
	m.background(func() { m.reconcile(w, id, exchanges, endedAt) })
}

// resume takes up what an earlier gateway left undone. It needs a world, since no key is kept on disk.
func (m *memoryFeature) resume(w world) {
	due, err := m.ledger.Due(w.settings)
	if m.warn("memory.ledger_failed", err); len(due) == 0 {
		return
	}
	m.background(func() {
		for _, id := range due {
			tried, readAt := true, time.Now().UnixMilli()
			m.g.conversations.whileClosed(id, func() { _, tried = m.tried.LoadOrStore(id, true) })
			if tried {
				continue
			}
			if stored, err := session.ReadStored(m.g.Config.Dirs.Conversations(), id); err != nil {
				m.warn("memory.ledger_failed", m.ledger.Fail(id))
			} else {
				m.reconcile(w, id, stored.Exchanges, readAt)
			}
		}
	})
}

// reconcile leaves the conversation due if the gateway has to go first.
func (m *memoryFeature) reconcile(w world, id string, exchanges []session.Exchange, readAt int64) {
	m.reconciling.Lock()
	defer m.reconciling.Unlock()
	messages, err := m.ledger.Unreconciled(id, ownWords(exchanges))
	if err != nil || len(messages) < memory.MinMessages {
		m.warn("memory.ledger_failed", m.ledger.Finish(id, nil, readAt))
		return
	}
	ctx, cancel := context.WithTimeout(m.g.life.over, reconcileLimit)
	defer cancel()
	store := m.store(w)
	outcome, err := store.Reconcile(ctx, m.model(w, "reconciliation"), messages)
	if err != nil && m.g.life.over.Err() != nil {
		return
	}
	if memory.CodeOf(err) == memory.Full {
		m.g.publish(api.Event{Type: api.Warning, Message: err.Error()})
	}
	if err != nil {
		m.warn("memory.ledger_failed", m.ledger.Fail(id))
	} else {
		m.warn("memory.ledger_failed", m.ledger.Finish(id, messages, readAt))
	}
	m.warn("memory.audit_failed", store.Audit(m.g.Config.Dirs.Runtime, outcome, err))
}

// ownWords leaves out the program's notices, and what the user had cleared.
func ownWords(exchanges []session.Exchange) (messages []memory.Message) {
	for _, exchange := range (session.Stored{Exchanges: exchanges}).Recallable() {
		if exchange.Origin == "" && strings.TrimSpace(exchange.User) != "" {
			messages = append(messages, memory.Message{TurnID: exchange.TurnID, At: exchange.At, Text: exchange.User})
		}
	}
	return messages
}
