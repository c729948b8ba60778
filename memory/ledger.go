package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/transport"
)

const (
	ledgerVersion = 1
	// maxFailures ends the tries at one conversation, which would otherwise go on at every start.
	maxFailures = 5
)

// A Ledger knows how far each conversation has been reconciled, and which are still due. It holds no words and no key.
type Ledger struct {
	path string
	mu   sync.Mutex
}

// NewLedger is that of the gateway that owns this runtime directory.
func NewLedger(runtimeDir string) *Ledger {
	return &Ledger{path: filepath.Join(runtimeDir, "state", "reconciliation.json")}
}

type ledgerFile struct {
	Version       int                 `json:"version"`
	Conversations map[string]progress `json:"conversations"`
}

type progress struct {
	// Through is the time of the last message that was reconciled.
	Through int64 `json:"through,omitempty"`
	// Due is when the conversation was last opened, until it has been reconciled.
	Due int64 `json:"due,omitempty"`
	// Files is a digest of the documents' paths, and Private says that the model was on this machine.
	Files    string `json:"files,omitempty"`
	Private  bool   `json:"private,omitempty"`
	Failures int    `json:"failures,omitempty"`
}

func placeOf(settings config.Values) (files string, private bool) {
	paths, base := PathsOf(settings), settings.Get(config.MemoryBaseURL)
	if base == config.Local {
		base = cmp.Or(settings.Get(config.LLMBaseURL), "http://localhost")
	}
	address, err := url.Parse(base)
	return digest(paths.User+"\n"+paths.Facts, 16), err == nil && transport.IsLoopback(address.Hostname())
}

// Begin marks a conversation as due, so that a crash cannot hide it.
func (l *Ledger) Begin(id string, settings config.Values, at int64) error {
	return l.update(id, func(p *progress) {
		p.Due, p.Failures = max(p.Due, at), 0
		p.Files, p.Private = placeOf(settings)
	})
}

// Due lists, oldest first, the conversations that these settings may reconcile: those that were
// held with the same documents, and none that was to stay on this machine if the model is elsewhere.
func (l *Ledger) Due(settings config.Values) ([]string, error) {
	all, err := l.snapshot()
	files, private := placeOf(settings)
	maps.DeleteFunc(all, func(_ string, p progress) bool { return p.Due == 0 || p.Files != files || p.Private && !private })
	return slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Compare(all[a].Due, all[b].Due) }), err
}

// Unreconciled is the messages past a conversation's watermark.
func (l *Ledger) Unreconciled(id string, messages []Message) ([]Message, error) {
	all, err := l.snapshot()
	return slices.DeleteFunc(slices.Clone(messages), func(m Message) bool { return m.At <= all[id].Through }), err
}

// Finish moves the watermark past reconciled, which may be none. A conversation that was opened again after it was read stays due.
func (l *Ledger) Finish(id string, reconciled []Message, readAt int64) error {
	return l.update(id, func(p *progress) {
		for _, message := range reconciled {
			p.Through = max(p.Through, message.At)
		}
		if p.Due <= readAt {
			*p = progress{Through: p.Through}
		}
	})
}

// Fail leaves a conversation due, a few times.
func (l *Ledger) Fail(id string) error {
	return l.update(id, func(p *progress) {
		if p.Failures++; p.Failures >= maxFailures || p.Due == 0 {
			*p = progress{Through: p.Through}
		}
	})
}

func (l *Ledger) snapshot() (map[string]progress, error) {
	content, err := safefile.Read(l.path, maxListsBytes)
	var file ledgerFile
	// A damaged ledger only means that some conversation is read twice, or not at all.
	if _ = json.Unmarshal(content, &file); file.Version > ledgerVersion {
		return nil, fmt.Errorf("%s is from a newer qwenaudio: upgrade", l.path)
	}
	if file.Conversations == nil {
		file.Conversations = map[string]progress{}
	}
	return file.Conversations, err
}

func (l *Ledger) update(id string, change func(*progress)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	all, err := l.snapshot()
	if err != nil {
		return err
	}
	p := all[id]
	if change(&p); p == all[id] {
		return nil
	}
	if all[id] = p; p == (progress{}) {
		delete(all, id)
	}
	return safefile.Replace(l.path, raw(ledgerFile{ledgerVersion, all}))
}
