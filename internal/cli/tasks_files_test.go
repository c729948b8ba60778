package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

// olderTasks is a tasks.json in the Node edition's shape, with fields that we do not know.
func olderTasks() string {
	now, day := time.Now().UnixMilli(), (24 * time.Hour).Milliseconds()
	return fmt.Sprintf(`{"version":1,"nextJobNumber":9,"tasks":[
		{"id":"work_old","kind":"work","status":"completed","objective":"old","createdAt":%[2]d,"completedAt":%[2]d,"result":"旧的","notificationStatus":"delivered"},
		{"id":"work_unheard","kind":"work","status":"completed","objective":"unheard","sessionId":"s","createdAt":%[2]d,"completedAt":%[2]d,"result":"r","error":null,
		 "notificationStatus":"delivering","extra":{"a":[1]},"resultMetadata":{"presentation":{"inline":{"title":"Lines","format":"markdown","content":"| 820 |"}}}},
		{"id":"work_due","kind":"reminder","status":"scheduled","objective":"吃维生素","createdAt":%[2]d,"startedAt":null,"schedule":{"type":"at","at":4102444800000,"recurrence":"daily","zone":"UTC"}},
		{"id":"work_cut","kind":"work","status":"delegated","objective":"[[write replayed.txt x]]","createdAt":%[1]d,"startedAt":%[1]d,"notificationStatus":"none"},
		{"id":"work_query","kind":"control","status":"completed","objective":"status?","createdAt":%[1]d}]}`, now, now-2*day)
}

type taskFile struct {
	NextJobNumber int
	Tasks         []map[string]any
}

// task is without the number that we give it.
func (f taskFile) task(id string) map[string]any {
	for _, task := range f.Tasks {
		if delete(task, "number"); task["id"] == id {
			return task
		}
	}
	return nil
}

func parseTasks(t *testing.T, content string) (file taskFile) {
	t.Helper()
	if err := json.Unmarshal([]byte(content), &file); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheNodeEditionsTasksOpenWhole(t *testing.T) {
	u, written := newTaskUser(t, agents.Scripted(t)), olderTasks()
	writeData(t, u.Home, "tasks.json", "\ufeff"+strings.ReplaceAll(written, "\n", "\r\n"))
	if listed, all := u.list(), u.list("--all"); len(listed) != 3 || len(all) != 4 || !listed[0].Interrupted || listed[1].Status != api.StatusScheduled || !listed[2].Unread() {
		t.Errorf("got %+v", all)
	}
	u.expect("旧的", "show", "1")
	u.expect("| 820 |", "show", "work_unheard")
	u.expect("> completed: 旧的", "follow", "1", "--wait", "[[echo]]")
	u.has("data/workspace/replayed.txt", "")
	u.StopGateway()

	before, after := parseTasks(t, written), parseTasks(t, u.sh("cat data/tasks.json"))
	before.task("work_unheard")["notificationStatus"] = "delivered"
	delete(after.task("work_unheard"), "notificationDeliveredAt")
	for _, id := range []string{"work_unheard", "work_due", "work_query"} {
		if diff := cmp.Diff(before.task(id), after.task(id)); diff != "" {
			t.Error(diff)
		}
	}
	if after.NextJobNumber != 9 || after.task("work_old") != nil || after.task(u.task(5).ID)["status"] != "completed" {
		t.Errorf("got %+v", after)
	}
}

func TestAFileThatTheNodeEditionWroteOpens(t *testing.T) {
	content, err := os.ReadFile(testkit.Path("..", "shared", "fixtures", "node-home", "tasks.json"))
	if err != nil {
		t.Skip("the sample is not here")
	}
	// As if it was written just now, so that no reminder is overdue and no task has expired.
	age := time.Now().UnixMilli() - int64(parseTasks(t, string(content)).Tasks[0]["createdAt"].(float64))
	written := regexp.MustCompile(`\b\d{13}\b`).ReplaceAllStringFunc(string(content), func(stamp string) string {
		at, _ := strconv.ParseInt(stamp, 10, 64)
		return strconv.FormatInt(at+age, 10)
	})
	u := newTaskUser(t)
	writeData(t, u.Home, "tasks.json", written)
	if all, want := u.list("--all"), parseTasks(t, written).Tasks; len(all) != len(want) {
		t.Errorf("got %+v", all)
	}
}

func TestACorruptTaskFileIsSetAsideAndANewerOneRefused(t *testing.T) {
	const torn, newer = `{"version":1,"tasks":[{"id":"wo`, `{"version":2,"tasks":{}}`
	u := newTaskUser(t, agents.Scripted(t))
	writeData(t, u.Home, "tasks.json", torn)
	u.try("list").expect(t, 0, "set aside")
	u.do("add", "--wait", "go on")
	u.StopGateway()
	if kept := u.sh("cat data/tasks.json.corrupt-*"); kept != torn {
		t.Errorf("got %q", kept)
	}

	writeData(t, u.Home, "tasks.json", newer)
	u.try("add", "x").expect(t, 1, "newer release")
	u.StopGateway()
	u.has("data/tasks.json", newer)
}

func TestAChangeIsSafeWithoutRewritingEveryTask(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my tasks.json")
	u := newTaskUser(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_TASK_STATE_PATH=" + path})
	var tasks []string
	for n := 1; n <= 2000; n++ {
		tasks = append(tasks, fmt.Sprintf(`{"id":"work_%d","number":%[1]d,"status":"completed","objective":"an earlier task","createdAt":%d}`, n, time.Now().UnixMilli()))
	}
	written := `{"version":1,"tasks":[` + strings.Join(tasks, ",") + `]}`
	files := &taskUser{u.Home, t, filepath.Dir(path)}
	files.write("my tasks.json", written)
	u.do("add", "--wait", "[[say Kept.]]")
	u.killGateway()
	if files.sh("cat 'my tasks.json'") != written {
		t.Error("the whole list was rewritten")
	}
	files.sh(`printf '{"version":1,"task":{"id":"torn' >> 'my tasks.d/journal.jsonl'`)
	u.expect("Kept.", "show", "2001")
}

func TestAnArchivedTaskKeepsItsDiffAndLetsGoOfItsSnapshots(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_MAX_TERMINAL_TASKS_PER_OWNER=10"}).inProject("app", "a.txt", "old\n")
	u.do("add", "--wait", "[[write a.txt new]]")
	for range 10 {
		u.do("add", "--wait", "--project", "workspace", "more")
	}
	u.StopGateway()
	if listed := u.list(); len(listed) != 10 {
		t.Errorf("%d are listed", len(listed))
	}
	u.StopGateway()
	if refs := u.sh("git for-each-ref refs/qwenaudio; git gc -q --prune=now"); refs != "" {
		t.Errorf("still kept: %s", refs)
	}
	u.expect("+new", "diff", "1")
	u.try("undo", "1").expect(t, 1, "archived")
}
