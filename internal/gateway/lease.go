package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/transport"
)

// ErrTaken means that another qwenaudio gateway owns the runtime directory.
var ErrTaken = errors.New("a gateway is already running")

const (
	leaseFile   = "gateway.lock"
	leaseSchema = "qwaudio.gateway-lock/v1"
	program     = "qwenaudio"
	// heartbeatGrace is how long another program's lease is believed with no answer. The Node edition renews it every 15 s.
	heartbeatGrace = time.Minute
	isoMillis      = "2006-01-02T15:04:05.000Z"
)

// A leaseRecord is gateway.lock, in the Node edition's format.
type leaseRecord struct {
	Schema      string `json:"schema"`
	InstanceID  string `json:"instanceId"`
	PID         int    `json:"pid"`
	Owner       string `json:"owner"`
	State       string `json:"state"`
	Origin      string `json:"origin"`
	StartedAt   string `json:"startedAt"`
	HeartbeatAt string `json:"heartbeatAt"` // nobody checks ours, so no timer renews it
	Program     string `json:"program,omitempty"`
}

// A lease is the ownership of a runtime directory. Between our own gateways an
// OS lock decides, which no crash can leave behind; gateway.lock is for the Node edition.
type lease struct {
	lock   *flock.Flock
	path   string
	record leaseRecord
	// tasks is the ownership of the task file, which may be anywhere.
	tasks *lease
}

func acquireLease(ctx context.Context, settings *config.Config, startedAt time.Time) (*lease, error) {
	dirs := settings.Dirs
	lock := flock.New(filepath.Join(dirs.Run(), "owner"), flock.SetPermissions(safefile.FileMode))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrTaken
	}
	now := startedAt.UTC().Format(isoMillis)
	l := &lease{lock: lock, path: filepath.Join(dirs.Runtime, leaseFile), record: leaseRecord{
		Schema: leaseSchema, InstanceID: uuid.NewString(), PID: os.Getpid(), Owner: "cli", State: "starting",
		StartedAt: now, HeartbeatAt: now, Program: program,
	}}
	// The task file comes first: a gateway.lock of ours here may be its owner's, and no leftover.
	err := l.claimTasks(ctx, settings)
	if err == nil {
		err = l.claim(ctx)
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

func (l *lease) claim(ctx context.Context) (err error) {
	for range 4 {
		if err = safefile.Create(l.path, l.encode()); !errors.Is(err, fs.ErrExist) {
			break
		}
		if other := readLease(l.path); other.live(ctx) {
			return fmt.Errorf("another program's gateway (pid %d) is using %s: stop it, or set QWAUDIO_CONFIG_DIR to another directory",
				other.PID, filepath.Dir(l.path))
		}
		_ = os.Remove(l.path)
	}
	return unlessFull(err)
}

// unlessFull lets a gateway run on a full disk without gateway.lock: the Node edition cannot start there either.
func unlessFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return nil
	}
	return err
}

// live judges a lease found while we hold the OS lock, so one of our own is a leftover.
func (r leaseRecord) live(ctx context.Context) bool {
	if r.Program == program || r.PID == os.Getpid() || !proc.Alive(r.PID) {
		return false
	}
	beat, _ := time.Parse(time.RFC3339, cmp.Or(r.HeartbeatAt, r.StartedAt))
	fresh := time.Since(beat).Abs() < heartbeatGrace
	if fresh && r.State != "ready" {
		return true
	}
	// The pid may have passed to an unrelated process.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.Origin+api.HealthPath, nil)
	if err != nil {
		return false
	}
	response, err := transport.Network{}.Client().Do(request)
	if err != nil {
		// A gateway that is suspended still has its port.
		return errors.Is(err, context.DeadlineExceeded) && transport.IsLoopback(request.URL.Hostname())
	}
	defer response.Body.Close()
	var health struct {
		InstanceID string `json:"gatewayInstanceId"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&health)
	if health.InstanceID == "" {
		return fresh // on any address but loopback, the Node edition refuses to say
	}
	return health.InstanceID == r.InstanceID
}

func readLease(path string) (record leaseRecord) {
	content, _ := os.ReadFile(path)
	_ = json.Unmarshal(content, &record) // a damaged lease has no live pid
	return record
}

// Rival is the pid of another program's gateway that holds the runtime directory, or 0.
func Rival(ctx context.Context, dirs config.Dirs) int {
	if other := readLease(filepath.Join(dirs.Runtime, leaseFile)); other.live(ctx) {
		return other.PID
	}
	return 0
}

func (l *lease) encode() []byte {
	line, _ := json.Marshal(l.record)
	return append(line, '\n')
}

// ready publishes where the gateway answers; origin is empty with no TCP port.
func (l *lease) ready(origin string) error {
	l.record.State, l.record.Origin = "ready", origin
	return unlessFull(safefile.Replace(l.path, l.encode()))
}

func (l *lease) release() {
	for _, held := range []*lease{l.tasks, l} {
		if held == nil {
			continue
		}
		if readLease(held.path).InstanceID == held.record.InstanceID {
			_ = os.Remove(held.path)
		}
		_ = held.lock.Unlock()
	}
}
