package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func adding(text string) func([]byte) ([]byte, error) {
	return func(content []byte) ([]byte, error) { return []byte(string(content) + text), nil }
}

func TestTheLockIsTheNodeEditionsDirectory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "F")
	unlock, err := Lock(path)
	must(t, err)
	owner, err := os.ReadFile(path + ".lock/owner.json")
	if !regexp.MustCompile(`^\{"token":"[0-9a-f-]{36}","pid":\d+,"createdAt":\d{13}\}\n$`).Match(owner) {
		t.Errorf("owner.json is %q (%v)", owner, err)
	}
	unlock()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestALockIsWaitedForUntilItIsStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "F")
		unlockFirst, err := Lock(path)
		must(t, err)
		began := time.Now()
		must(t, os.Chtimes(path+".lock", began, began))
		if _, err := Lock(path); !errors.Is(err, ErrBusy) || time.Since(began) != 2*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		time.Sleep(27 * time.Second)
		if _, err := Lock(path); err != nil || time.Since(began) != 30*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		unlockFirst()
		if _, err := os.Stat(path + ".lock"); err != nil {
			t.Error("the first holder released the second one's lock")
		}
	})
}

func TestTheLockOfAKilledWriterIsTakenOverWithinOneWait(t *testing.T) {
	for _, owner := range []string{`{"token":"t","pid":2147483646}`, ""} {
		path := filepath.Join(t.TempDir(), "F")
		must(t, os.Mkdir(path+".lock", DirMode))
		must(t, os.WriteFile(path+".lock/owner.json", []byte(owner), FileMode))
		must(t, Update(path, 100, adding("a")))
	}
}

func TestAnOlderReleasesLockFileIsTakenOver(t *testing.T) {
	path, longAgo := filepath.Join(t.TempDir(), "F"), time.Now().Add(-time.Minute)
	must(t, os.WriteFile(path+".lock", []byte("{}"), FileMode))
	must(t, os.Chtimes(path+".lock", longAgo, longAgo))
	must(t, Update(path, 100, adding("a")))
}

func TestAWriterThatTakesNoLockIsNotOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "F")
	must(t, Update(path, 100, func(content []byte) ([]byte, error) {
		if content == nil {
			must(t, os.WriteFile(path, []byte("theirs "), FileMode))
		}
		return adding("ours")(content)
	}))
	if content, _ := os.ReadFile(path); string(content) != "theirs ours" {
		t.Errorf("got %q", content)
	}
}

func TestTheModeStaysAndAReadOnlyFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "F")
	must(t, Update(path, 100, adding("a")))
	must(t, os.Chmod(path, 0o640))
	must(t, Update(path, 100, adding("b")))
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
	must(t, os.Chmod(path, 0o400))
	if err := Update(path, 100, adding("c")); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
}
