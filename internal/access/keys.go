package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/textfile"
)

const (
	fileVersion  = 1
	maxDevices   = 100
	maxNameRunes = 64
	keyPrefix    = "qak_"
	keyBytes     = 32
)

// Why a change of the keys is refused.
var (
	ErrUnknown = errors.New("no device has that id or name: `qwenaudio gateway devices` lists them")
	ErrRefused = errors.New("cannot pair the device")
)

type keyFile struct {
	Version int      `json:"version"`
	Devices []device `json:"devices"`
}

type device struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	CreatedAt int64  `json:"createdAt"`
	// A key is 256 random bits, so a fast hash with no salt gives nothing away.
	SHA256 string `json:"sha256"`
}

func (d device) called(name string) bool { return d.ID == name || strings.EqualFold(d.Name, name) }

// Keys are the paired devices. Their file is read at each use, so there is no copy to go stale.
type Keys struct {
	path string

	// mu also keeps a revocation from falling between a key's check and its visit's entry.
	mu     sync.Mutex
	visits map[*visit]string // to the device's id
}

type visit struct{ end context.CancelFunc }

// NewKeys keeps keys in the file at path, which need not exist.
func NewKeys(path string) *Keys { return &Keys{path: path, visits: map[*visit]string{}} }

// IsKey reports whether a bearer token has the shape of a device's key.
func IsKey(token string) bool {
	return strings.HasPrefix(token, keyPrefix) && len(token) == len(keyPrefix)+2*keyBytes
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	_, _ = rand.Read(random) // it never fails
	return hex.EncodeToString(random)
}

func hash(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

func (k *Keys) read() ([]device, error) {
	text, err := textfile.Read(k.path)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	var file keyFile
	switch err := json.Unmarshal([]byte(text), &file); {
	case file.Version > fileVersion:
		return nil, fmt.Errorf("%s was written by a newer qwenaudio: upgrade this one", k.path)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged, so no device is admitted: mend it, or delete it and pair again: %w", k.path, err)
	}
	return file.Devices, nil
}

func (k *Keys) write(devices []device) error {
	content, _ := json.MarshalIndent(keyFile{fileVersion, devices}, "", "  ") // plain values always encode
	return safefile.Replace(k.path, append(content, '\n'))
}

// Pair makes a key, which only its result ever holds. With no name, the device is called by its id.
func (k *Keys) Pair(name string) (api.Device, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	devices, err := k.read()
	key, id := keyPrefix+randomHex(keyBytes), "dev_"+randomHex(4)
	if name = strings.TrimSpace(name); name == "" {
		name = id
	}
	switch {
	case err != nil:
		return api.Device{}, err
	case utf8.RuneCountInString(name) > maxNameRunes || plain.Line(name) != name:
		return api.Device{}, fmt.Errorf("%w: its name must be one line of at most %d characters", ErrRefused, maxNameRunes)
	case slices.ContainsFunc(devices, func(d device) bool { return d.called(name) }):
		return api.Device{}, fmt.Errorf("%w: one is called %q already, so revoke that or choose another name", ErrRefused, name)
	case len(devices) >= maxDevices:
		return api.Device{}, fmt.Errorf("%w: %d are paired, which is the limit, so revoke one first", ErrRefused, maxDevices)
	}
	added := device{ID: id, Name: name, CreatedAt: time.Now().UnixMilli(), SHA256: hash(key)}
	if err := k.write(append(devices, added)); err != nil {
		return api.Device{}, err
	}
	paired := k.describe(added)
	paired.Key = key
	return paired, nil
}

// List is oldest first.
func (k *Keys) List() ([]api.Device, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	devices, err := k.read()
	list := []api.Device{}
	for _, d := range devices {
		list = append(list, k.describe(d))
	}
	return list, err
}

// describe needs k.mu.
func (k *Keys) describe(d device) api.Device {
	described := api.Device{ID: d.ID, Name: d.Name, CreatedAt: d.CreatedAt}
	for _, id := range k.visits {
		if id == d.ID {
			described.Connections++
		}
	}
	return described
}

// Revoke forgets the device with this id or name, and ends its visits.
func (k *Keys) Revoke(name string) (api.Device, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	devices, err := k.read()
	if err != nil {
		return api.Device{}, err
	}
	at := slices.IndexFunc(devices, func(d device) bool { return d.called(name) })
	if at < 0 {
		return api.Device{}, ErrUnknown
	}
	revoked := k.describe(devices[at])
	if err := k.write(slices.Delete(devices, at, at+1)); err != nil {
		return api.Device{}, err
	}
	for visit, id := range k.visits {
		if id == revoked.ID {
			visit.end()
		}
	}
	return revoked, nil
}

// Admit returns the id of the key's device, or ErrUnknown. If the key is revoked before ctx is done, it calls end.
func (k *Keys) Admit(ctx context.Context, key string, end context.CancelFunc) (id string, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	devices, err := k.read()
	if err != nil {
		return "", err
	}
	// How long it takes to compare hashes tells nothing of use about a key.
	hashed := hash(key)
	at := slices.IndexFunc(devices, func(d device) bool { return d.SHA256 == hashed })
	if at < 0 {
		return "", ErrUnknown
	}
	entry := &visit{end}
	k.visits[entry] = devices[at].ID
	context.AfterFunc(ctx, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.visits, entry)
	})
	return devices[at].ID, nil
}
