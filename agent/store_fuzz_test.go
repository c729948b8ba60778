package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

func FuzzTasksThatOpenSurviveAChangeAndAFold(f *testing.F) {
	const task = `{"id":"a","status":"scheduled","objective":"x","later":{"y":1},"activity":[1],"schedule":{"type":"at","at":5,"more":null}}`
	f.Add([]byte(`{"version":1,"nextNumber":3,"tasks":[`+task+`]}`), []byte(`{"version":1,"task":{"id":"b","number":2,"status":"running"}}`+"\n"+`{"version":1,"task":{"id`))
	f.Add([]byte("\xef\xbb\xbf{"), []byte(`{"task":`+task+`}`))
	path := filepath.Join(f.TempDir(), "tasks.json")
	f.Fuzz(func(t *testing.T, list, journal []byte) {
		s := newStore(path)
		defer os.RemoveAll(filepath.Dir(path))
		if safefile.Create(path, list) != nil || safefile.Create(s.journal(), journal) != nil {
			t.Fatal("cannot write the files")
		}
		records, next, _, err := s.load()
		if err != nil {
			return
		}
		for _, r := range records {
			r.Status, r.Result = api.StatusCompleted, "done"
		}
		for _, write := range []func() error{func() error { return s.put(records...) }, func() error { return s.fold(records, next) }} {
			if err := write(); err != nil {
				t.Fatal(err)
			}
			again, _, warning, err := newStore(path).load()
			if diff := cmp.Diff(tasksOf(records), tasksOf(again), cmpopts.EquateEmpty()); diff != "" || warning != "" || err != nil {
				t.Fatalf("%s%s (%v)", diff, warning, err)
			}
		}
	})
}

func tasksOf(records []*record) (tasks []api.Task) {
	for _, r := range records {
		tasks = append(tasks, r.shown())
	}
	return tasks
}
