package cli_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/testkit/agents"
)

func TestTheTaskRoutesAreTheNodeEditions(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	writeData(t, u.Home, "tasks.json", olderTasks())
	u.do("add", "[[wait "+filepath.Join(u.dir, "go")+"]] [[ask ls]] [[burst 5000]]")
	gateway, ctx := client.Private(config.Dirs{Runtime: dataFile(u.Home, "")}), t.Context()

	var active api.TaskList
	if err := gateway.Call(ctx, http.MethodGet, api.TasksPath+"?active=true", nil, &active); err != nil || len(active.Tasks) != 1 || active.Tasks[0].WorkState != "active" {
		t.Fatalf("got %+v, %v", active, err)
	}
	var seen []api.Type
	task, err := gateway.WaitForTask(ctx, active.Tasks[0].WorkID, func(event api.Event) {
		switch seen = append(seen, event.Type); event.Type {
		case api.TaskSnapshot:
			u.write("go", "")
		case api.PermissionRequested:
			u.do("approve", event.Permission.ID)
		case api.TaskCompleted:
			u.sh("grep -qs ' 4999' data/tasks.d/journal.jsonl data/tasks.json")
		}
	})
	if err != nil || len(seen) > 50 || !slices.Contains(seen, api.PermissionResolved) || task.WorkState != "completed" {
		t.Errorf("saw %v, %v", seen, err)
	}
	for id, want := range map[string]int{task.ID: http.StatusConflict, "work_none": http.StatusNotFound} {
		if _, err := gateway.CancelTask(ctx, id); client.Status(err) != want {
			t.Errorf("cancelling %s gives %v", id, err)
		}
	}

	var timeline struct{ Items []api.TimelineItem }
	if err := gateway.Call(ctx, http.MethodGet, api.TimelinePath+"?sessionId=s", nil, &timeline); err != nil || len(timeline.Items) != 1 || timeline.Items[0].ID != "inline_work_unheard" {
		t.Errorf("got %+v, %v", timeline, err)
	}
	if listed, err := gateway.Agents(ctx); err != nil || len(listed) == 0 || listed[0].Label != "Scripted" {
		t.Errorf("got %+v, %v", listed, err)
	}
	var health api.Health
	if _ = json.Unmarshal([]byte(u.Run("gateway", "status", "--json")), &health); health.Backend.Status != "ready" || health.Backend.Mode != "native" {
		t.Errorf("got %+v", health.Backend)
	}
}
