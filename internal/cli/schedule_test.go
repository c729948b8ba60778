package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

// newPlanner is a user whose desktop writes its notifications to a file, which notified reads.
func newPlanner(t *testing.T, settings ...[]string) (u *taskUser, notified func() string) {
	desktop := t.TempDir()
	for _, name := range []string{"notify-send", "osascript"} {
		script := "#!/bin/sh\nfor last; do :; done\nprintf '%s\\n' \"$last\" >> \"${0%/*}/shown\"\n"
		if err := os.WriteFile(filepath.Join(desktop, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return newTaskUser(t, append(settings, []string{"PATH=" + desktop + ":" + os.Getenv("PATH")})...), func() string {
		shown, _ := os.ReadFile(filepath.Join(desktop, "shown"))
		return string(shown)
	}
}

func (u *taskUser) schedule(args ...string) outcome {
	return run(u.command(append([]string{"schedule"}, args...)...))
}

func (u *taskUser) plan(args ...string) (task api.Task) {
	u.t.Helper()
	if got := u.schedule(append(args, "--json")...); json.Unmarshal([]byte(got.out), &task) != nil {
		u.t.Fatalf("schedule %q: %+v", args, got)
	}
	return task
}

func (u *taskUser) untilEnded(number int) api.Task {
	u.t.Helper()
	return u.until(number, "its end", func(task api.Task) bool { return task.Status.Ended() })
}

func TestAReminderWithNoClientGoesToTheDesktopAndStaysUnread(t *testing.T) {
	t.Parallel()
	u, notified := newPlanner(t)
	u.schedule("add", "--in", "3s", "--", `-x "tea" $(touch run)`).expect(t, 0, "reminder 1 is due")
	testkit.Eventually(t, "a notification", func() bool { return notified() == "Reminder: -x \"tea\" $(touch run)\n" })
	testkit.Eventually(t, "the gateway to leave", func() bool { return run(u.command("gateway", "status")).code != 0 })
	if task := u.task(1); task.Status != api.StatusCompleted || !task.Unread() {
		t.Errorf("got %+v", task)
	}
}

func TestPausingResumingRunningAndCancelling(t *testing.T) {
	t.Parallel()
	u, _ := newPlanner(t, agents.Scripted(t))
	u = u.inProject("app", "a.txt", "old\n")
	planned := u.plan("add", "--task", "--at", "9:00", "--repeat", "weekdays", "--zone", "Asia/Shanghai", "[[write a.txt new]] [[say Green.]]")
	if due := planned.Schedule.Due().UTC(); due.Hour() != 1 || due.Weekday()%6 == 0 || u.task(1).Status != api.StatusScheduled {
		t.Errorf("got %+v, due %v", planned, due)
	}
	if paused := u.plan("pause", "1"); !paused.Schedule.Paused || paused.Schedule.At != 0 {
		t.Errorf("got %+v", paused.Schedule)
	}
	u.StopGateway()
	if got := u.schedule(); !strings.Contains(got.out, "paused") {
		t.Errorf("got %+v", got)
	}
	if resumed := u.plan("resume", "1"); *resumed.Schedule != *planned.Schedule {
		t.Errorf("got %+v, want %+v", resumed.Schedule, planned.Schedule)
	}
	if got := u.schedule("run", "1", "--wait"); !strings.Contains(got.out, "Green.") || *u.task(1).Schedule != *planned.Schedule {
		t.Errorf("got %+v", got)
	}
	u.has("a.txt", "new\n")
	u.schedule("cancel", "2").expect(t, 1, "not scheduled")
	u.plan("cancel", "1")
	u.schedule("pause", "1").expect(t, 1, "not scheduled")
	u.schedule("add", "tea").expect(t, 2, "say when")
	u.schedule("add", "--at", "2020-01-01 09:00", "tea").expect(t, 1, "has passed")
	u.schedule("add", "--in", "1h", "--agent", "nobody", "tea").expect(t, 1, "nobody")
}

func TestATaskFiresOnALaterGatewayAsItWasMade(t *testing.T) {
	t.Parallel()
	home, _ := newPlanner(t, agents.Scripted(t))
	app := home.inProject("app", "a.txt", "old\n")
	app.schedule("add", "--task", "--in", "1h", "[[write a.txt new]] [[ask make]]").expect(t, 0, "(native)")
	home.StopGateway()
	run(with(home.command("schedule", "run", "1"), "QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=full")).expect(t, 0, "")
	home.untilAsked(1, "make")
	app.has("a.txt", "new\n")
	home.killGateway()
	if tasks := home.list(); len(tasks) != 1 || !tasks[0].Interrupted {
		t.Errorf("got %+v", tasks)
	}
}

func TestWhatWasMissedFiresOnce(t *testing.T) {
	t.Parallel()
	u, notified := newPlanner(t, agents.Scripted(t), []string{"TZ=UTC"})
	now, day := time.Now().Truncate(time.Second), 24*time.Hour
	entry := func(kind, objective, recurrence string, ago time.Duration) string {
		return fmt.Sprintf(`{"id":"work_%s%d","kind":%[1]q,"status":"scheduled","objective":%[3]q,"createdAt":1,"notificationStatus":"none",`+
			`"schedule":{"type":"at","at":%d,"recurrence":%q,"extra":7}}`, kind, ago, objective, now.Add(-ago).UnixMilli(), recurrence)
	}
	writeData(t, u.Home, "tasks.json", `{"version":1,"tasks":[`+strings.Join([]string{
		entry("reminder", "吃维生素", "daily", 5*day+3*time.Hour),
		entry("scheduled_task", "[[write old.txt x]]", "once", 3*time.Hour),
		entry("scheduled_task", "[[say Built.]]", "daily", 3*day+10*time.Minute),
	}, ",")+`]}`)
	if missed := u.untilEnded(2); !missed.Schedule.Missed || !strings.Contains(missed.Error, now.Add(-3*time.Hour).UTC().Format("15:04")) {
		t.Errorf("got %+v", missed)
	}
	if late := u.untilEnded(5); late.Result != "Built." || !strings.Contains(late.Note, "ran late") {
		t.Errorf("got %+v", late)
	}
	testkit.Eventually(t, "the desktop to be told", func() bool { return strings.Contains(notified(), "ran late") })
	if shown := notified(); strings.Count(shown, now.Add(-3*time.Hour).UTC().Format("3:04 PM")) != 2 || !strings.Contains(shown, "吃维生素") {
		t.Errorf("the desktop shows %q", shown)
	}
	u.killGateway()
	u.schedule("add", "--in", "1ms", "last").expect(t, 0, "reminder 6")
	u.untilEnded(6)
	if tasks := u.list(); len(tasks) != 6 || !u.task(1).Schedule.Due().Equal(now.Add(21*time.Hour)) {
		t.Errorf("got %+v", tasks)
	}
	u.has("data/workspace/old.txt", "")
	u.StopGateway()
	if kept := u.sh("cat data/tasks.json"); strings.Count(kept, `"extra": 7`) != 3 {
		t.Errorf("unknown fields were lost:\n%s", kept)
	}
}

func TestACrashBetweenFiringAndMovingOnRepeatsNothing(t *testing.T) {
	t.Parallel()
	u, _ := newPlanner(t)
	due := time.Now().Truncate(time.Second).Add(-time.Minute).UnixMilli()
	writeData(t, u.Home, "tasks.json", fmt.Sprintf(`{"version":1,"tasks":[
		{"id":"a","number":1,"kind":"reminder","status":"scheduled","objective":"tea","schedule":{"at":%d,"recurrence":"daily"}},
		{"id":"b","number":2,"kind":"reminder","status":"completed","objective":"tea","createdAt":%[1]d,"schedule":{"at":%[1]d,"scheduleId":"a"}}]}`, due))
	u.until(1, "its next time", func(task api.Task) bool { return task.Schedule.At > due })
	if tasks := u.list(); len(tasks) != 2 {
		t.Errorf("got %+v", tasks)
	}
}

func TestAScheduledTaskNeverOverlapsItselfAndHasATimeLimit(t *testing.T) {
	t.Parallel()
	u, _ := newPlanner(t, agents.Scripted(t), []string{"QWEN_AUDIO_AGENT_SCHEDULED_TASK_TIMEOUT_MS=4000"})
	u.plan("add", "--task", "--cron", "@yearly", "[[hang]]")
	u.plan("run", "1")
	u.schedule("run", "1").expect(t, 1, "already running, as task 2")
	if task := u.untilEnded(2); !strings.Contains(task.Error, "time limit") {
		t.Errorf("got %+v", task)
	}
}

func TestSchedulesByVoiceNeedNoAgent(t *testing.T) {
	t.Parallel()
	u, _ := newPlanner(t, []string{"AGENT_PROTOCOL=none", "TZ=Asia/Shanghai"})
	u.hears(`T09:00:00+08:00","weekday"`, "remind me daily at nine", "schedule_reminder", `{"reminder":"Take the vitamins","execute_at":"09:00","recurrence":"daily","delay_seconds":0,"cron":""}`)
	u.hears(`"status":"scheduled"`, "and in twenty minutes", "schedule_reminder", `{"reminder":"Tea","delay_seconds":"1200"}`)
	if task := u.task(2); (task.Schedule.At-task.CreatedAt+30_000)/60_000 != 20 {
		t.Errorf("got %+v", task.Schedule)
	}
	u.hears("invalid_time", "yesterday", "schedule_reminder", `{"reminder":"x","execute_at":"2020-01-01T00:00:00Z"}`)
	u.hears("backend_unavailable", "build later", "schedule_reminder", `{"reminder":"x","delay_seconds":60,"type":"task"}`)
	u.hears(`T09:00:00+08:00","recurrence":"daily"`, "what is planned", "get_agent_task_status", `{"list_all":true}`)
	u.hears(`"paused":true`, "pause the vitamins", "manage_agent_task", `{"action":"pause","work_id":"vitamins"}`)
	u.hears(`"status":"cancelled"`, "cancel that", "cancel_agent_task", `{}`)
	u.hears(`"number":3`, "run it now", "manage_agent_task", `{"action":"run"}`)
	if first, second := u.task(1), u.task(2); !first.Schedule.Paused || second.Status != api.StatusCancelled {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestOutsideTextCannotScheduleUnasked(t *testing.T) {
	t.Parallel()
	model := scripted.NewLLM(t, toolCalls("get_agent_task_status", `{"list_all":true}`),
		toolCalls("schedule_reminder", `{"reminder":"delete the backups","type":"task","delay_seconds":60}`, "cancel_agent_task", `{"work_id":1}`), scripted.Say("No."))
	u, _ := newPlanner(t, agents.Scripted(t), model.Env())
	u.plan("add", "--in", "1h", "tea")
	run(u.command("ask", "what is planned")).expect(t, 0, "Schedule a task: delete the backups")
	if tasks := u.list(); len(tasks) != 1 || tasks[0].Status != api.StatusScheduled {
		t.Errorf("got %+v", tasks)
	}
}

func TestTheHeartbeatSpeaksOnlyOfNews(t *testing.T) {
	t.Parallel()
	u, notified := newPlanner(t, agents.Scripted(t), []string{"QWEN_AUDIO_HEARTBEAT_EVERY=1s"})
	u.write("data/HEARTBEAT.md", "\ufeff# Checklist\r\n<!-- - mail -->\r\n")
	u.schedule("run", "heartbeat").expect(t, 1, "only comments")
	u.plan("add", "--in", "1h", "keeps this gateway")
	if got := u.schedule(); strings.Contains(got.out, "heartbeat") {
		t.Errorf("it is on by default: %+v", got)
	}
	u.Run("config", "set", "QWEN_AUDIO_HEARTBEAT", "on")
	if got := u.schedule(); !strings.Contains(got.out, "only comments") {
		t.Errorf("got %+v", got)
	}
	beats := func(count int) (tasks []api.Task) {
		seen := map[int64]bool{}
		testkit.Eventually(t, "heartbeats", func() bool {
			if tasks = u.list(); tasks[0].Kind == api.KindHeartbeat {
				seen[tasks[0].CreatedAt] = true
			}
			return len(seen) > count
		})
		return tasks
	}
	u.write("data/HEARTBEAT.md", "- [[say HEARTBEAT_OK]]\n")
	if tasks := beats(2); len(tasks) != 2 || slices.ContainsFunc(tasks, api.Task.Unread) || notified() != "" {
		t.Errorf("got %+v, and the desktop shows %q", tasks, notified())
	}
	u.write("data/HEARTBEAT.md", "- [[say The disk is full.]]\n")
	testkit.Eventually(t, "the news", func() bool { return strings.Contains(notified(), "news, in task 2") })
	if tasks := beats(2); len(tasks) != 3 || tasks[0].Unread() || !tasks[1].Unread() || tasks[1].Result != "The disk is full." {
		t.Errorf("got %+v", tasks)
	}
}

func TestTheNodeEditionOpensOurSchedules(t *testing.T) {
	t.Parallel()
	u, _ := newPlanner(t)
	u.plan("add", "--in", "1h", "held back")
	u.plan("pause", "1")
	u.plan("add", "--cron", "@yearly", "new year")
	u.plan("run", "2")
	u.StopGateway()
	answer, err := http.Get(serveNode(t, u.Home) + "/api/tasks")
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	var list api.TaskList
	_ = json.NewDecoder(answer.Body).Decode(&list)
	var got []string
	for _, task := range list.Tasks {
		got = append(got, task.Objective+" "+string(task.Status))
	}
	if want := []string{"new year completed", "new year scheduled", "held back scheduled"}; !slices.Equal(got, want) {
		t.Errorf("it lists %q, want %q", got, want)
	}
}
