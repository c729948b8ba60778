//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
)

const scheduleCount = 1000

// withSchedules is a home with daily reminders, a minute apart from first on.
func withSchedules(t *testing.T, first time.Time) *testkit.Home {
	tasks := make([]string, scheduleCount)
	for n := range tasks {
		tasks[n] = fmt.Sprintf(`{"id":"work_%d","kind":"reminder","status":"scheduled","objective":"Water plant %[1]d","createdAt":1,`+
			`"schedule":{"type":"at","at":%d,"recurrence":"daily","timeZone":"Europe/Berlin"}}`, n, first.Add(time.Duration(n)*time.Minute).UnixMilli())
	}
	home := testkit.NewHome(t)
	home.Run("config")
	must(t, os.WriteFile(filepath.Join(home.Dir, "data", "tasks.json"), []byte(`{"version":1,"tasks":[`+strings.Join(tasks, ",")+`]}`), 0o600))
	return home
}

// timeOnCPU sums a process's threads, to the nanosecond.
func timeOnCPU(t *testing.T, pid int) (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		t.Skip("this needs Linux's /proc/PID/task/*/schedstat")
	}
	for _, path := range threads {
		var spent time.Duration
		content, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(content), &spent)
		sum += spent
	}
	return sum
}

func TestSchedulesWaiting(t *testing.T) {
	const watch = time.Minute
	home := withSchedules(t, time.Now().Add(time.Hour))
	began := time.Now()
	home.Run("schedule", "list")
	series{time.Since(began)}.print("schedules: list 1,000, with no gateway running")
	var health api.Health
	must(t, json.Unmarshal([]byte(home.Run("gateway", "status", "--json")), &health))
	time.Sleep(3 * time.Second)
	before := timeOnCPU(t, health.PID)
	time.Sleep(watch)
	home.Run("gateway", "status") // it must still be there
	spent := timeOnCPU(t, health.PID) - before
	fmt.Printf("%-46s %.3f%% CPU (%v in %v)\n", "schedules: 1,000 waiting", 100*spent.Seconds()/watch.Seconds(), spent.Round(10*time.Microsecond), watch)
}

func TestSchedulesMissed(t *testing.T) {
	home := withSchedules(t, time.Now().AddDate(-1, 0, 0))
	began := time.Now()
	testkit.Eventually(t, "all to fire", func() bool {
		return strings.Count(home.Run("tasks", "list", "--json"), `"status":"completed"`) == scheduleCount
	})
	series{time.Since(began)}.print("schedules: fire 1,000 missed for a year")
}
