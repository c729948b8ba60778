package vocabulary

import (
	"sync"
	"time"
)

// staleAfter is how old a project's names may be before they are read again.
const staleAfter = 30 * time.Second

// A Project keeps the names of the place where the user works.
type Project struct {
	dir string

	mu      sync.Mutex
	names   []string
	read    time.Time
	reading bool
}

// NewProject touches nothing on disk. An empty dir has no names.
func NewProject(dir string) *Project { return &Project{dir: dir} }

// Names never waits for the disk. It gives what was last read, and if that is stale, has it read again for the next call.
func (p *Project) Names() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dir != "" && !p.reading && time.Since(p.read) > staleAfter {
		p.reading = true
		go p.refresh()
	}
	return p.names
}

func (p *Project) refresh() {
	names := survey(p.dir)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.names, p.read, p.reading = names, time.Now(), false
}
