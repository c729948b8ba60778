package doctor_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/config"
	"qwenaudio/internal/doctor"
)

func TestChecksRunSideBySideAndOneThatHangsIsAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		hangs := doctor.Check{Name: "stuck", Limit: time.Minute, Look: func(context.Context) []doctor.Finding { <-never; return nil }}
		began := time.Now()
		var found []doctor.Finding
		doctor.Run(t.Context(), []doctor.Check{hangs, hangs}, func(findings []doctor.Finding) { found = append(found, findings...) })
		if len(found) != 2 || found[1].Status != doctor.Fault || found[1].Check != "stuck" || time.Since(began) >= 2*time.Minute {
			t.Errorf("after %s: %+v", time.Since(began), found)
		}
	})
}

func TestAWaterfallSpansARotationAndTakesALateTranscript(t *testing.T) {
	dir := t.TempDir()
	for name, lines := range map[string]string{
		"gateway.log.1": `{"time":"2027-01-01T00:00:01.000Z","event":"turn.done","turnId":"old","durationMs":5}
{"time":"2027-01-01T00:00:10.700Z","event":"tool.done","turnId":"new","tool":"web_search","startMs":200,"durationMs":500}`,
		"gateway.log": `{"time":"2027-01-01T00:00:11.000Z","event":"turn.interrupted","turnId":"new","durationMs":1000,"recordedMs":2500,"answerMs":200,"soundMs":900}
{"time":"2027-01-01T00:00:12.000Z","event":"turn.heard_late","turnId":"new","heardMs":2000}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(lines+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	turns, err := doctor.Turns(dir, "", 1)
	if err != nil || len(turns) != 1 {
		t.Fatalf("got %+v, %v", turns, err)
	}
	want := `  release                       0 ms  ▏
  first token                 200 ms  ████
  tool web_search             700 ms      ▒▒▒▒▒▒▒▒▒▒
  first sound                 900 ms      ██████████████
  interrupted                1000 ms                    ░░
  transcript                 2000 ms  ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░`
	if diff := cmp.Diff(want, strings.Join(turns[0].Waterfall()[1:], "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestPermissionsAreThoseOfTheFilesInUse(t *testing.T) {
	private, shared := filepath.Join(t.TempDir(), "unused"), t.TempDir()
	for _, setting := range []*config.Setting{config.NotesPath, config.TaskPath} {
		path := filepath.Join(shared, setting.Name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o666), os.Chmod(shared, 0o755)); err != nil {
			t.Fatal(err)
		}
		found := doctor.Permissions(&config.Config{Dirs: config.Dirs{Runtime: private, Data: private}, Values: config.Values{setting.Name: path}})
		if found[0].Summary != "other users can change "+path {
			t.Errorf("with %s: %+v", setting.Name, found)
		}
	}
}
