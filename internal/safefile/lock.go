package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"qwenaudio/internal/proc"
)

// The Node edition's figures, which every program that shares a file must keep.
const (
	lockPatience = 2 * time.Second
	lockRetry    = 10 * time.Millisecond
	lockLifetime = 30 * time.Second
)

// lockGrace is how long a lock stands although its owner cannot be found, which may be in a container or yet to sign it.
const lockGrace = time.Second

// ErrBusy means that another program kept a file to itself for too long.
var ErrBusy = errors.New("another program is changing it")

type lockOwner struct {
	Token     string `json:"token"`
	PID       int    `json:"pid"`
	CreatedAt int64  `json:"createdAt"`
}

// Lock takes the Node edition's lock for path, which is the directory path.lock.
// Hold it for milliseconds: that program's audio stops while it waits.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return nil, err
	}
	lock, token := path+".lock", uuid.NewString()
	for deadline := time.Now().Add(lockPatience); ; {
		switch taken, err := tryLock(lock, token); {
		case err != nil:
			return nil, err
		case taken:
			return func() { release(lock, token) }, nil
		case abandoned(lock) && discard(lock, token):
			continue
		case !time.Now().Before(deadline):
			return nil, fmt.Errorf("cannot write %s: %w; try again (a lock left by a crash lapses after %v)", path, ErrBusy, lockLifetime)
		}
		time.Sleep(lockRetry)
	}
}

func tryLock(lock, token string) (bool, error) {
	if err := os.Mkdir(lock, DirMode); errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	owner, _ := json.Marshal(lockOwner{token, os.Getpid(), time.Now().UnixMilli()}) // plain values always encode
	err := os.WriteFile(filepath.Join(lock, "owner.json"), append(owner, '\n'), FileMode)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil // a waiter took our new directory for a stale one
	}
	if err != nil {
		_ = os.RemoveAll(lock)
	}
	return err == nil, err
}

// abandoned is false for a lock that has just gone: the next one there is somebody's live lock.
func abandoned(lock string) bool {
	info, err := os.Stat(lock)
	if err != nil {
		return false
	}
	age := time.Since(info.ModTime())
	if age < lockGrace || age >= lockLifetime || !info.IsDir() {
		return age >= lockLifetime
	}
	dead := !proc.Alive(ownerOf(lock).PID)
	now, err := os.Stat(lock)
	return dead && err == nil && now.ModTime().Equal(info.ModTime())
}

// ownerOf is blank for a lock that is not signed.
func ownerOf(lock string) (owner lockOwner) {
	content, _ := os.ReadFile(filepath.Join(lock, "owner.json"))
	_ = json.Unmarshal(content, &owner)
	return owner
}

func release(lock, token string) {
	if ownerOf(lock).Token == token {
		discard(lock, "released."+token)
	}
}

// discard renames first, so that nobody sees a lock half removed.
func discard(lock, name string) bool {
	aside := lock + ".stale." + name
	if rename(lock, aside) != nil {
		return false
	}
	_ = os.RemoveAll(aside)
	return true
}
