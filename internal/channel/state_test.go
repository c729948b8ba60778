package channel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyThisAccountsReadableStateIsGoneOnFrom(t *testing.T) {
	path := filepath.Join(t.TempDir(), "matrix.json")
	for _, c := range []struct{ content, position, problem string }{
		{content: `{"version":1,"account":"me","position":"s7","outbox":[{"request":"gone"}]}`, position: "s7"},
		{content: `{"version":1,"account":"another","position":"s7","outbox":[{"text":"private"}]}`},
		{content: `{"version":2,"account":"me","rooms":[]}`, problem: "newer release"},
		{content: `{"version":1,"acc`, problem: "delete it"},
	} {
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := loadState(path, "me")
		if got.Position != c.position || len(got.Outbox) > 0 || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s gives %+v, %v", c.content, got, err)
		}
	}
}
