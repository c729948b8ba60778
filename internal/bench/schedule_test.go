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

// reminders are daily ones, a minute apart from first on.
func reminders(count int, first time.Time) []string {
	tasks := make([]string, count)
	for n := range tasks {
		tasks[n] = fmt.Sprintf(`{"id":"reminder_%d","kind":"reminder","status":"scheduled","objective":"Water plant %[1]d","createdAt":1,`+
			`"schedule":{"type":"at","at":%d,"recurrence":"daily","timeZone":"Europe/Berlin"}}`, n, first.Add(time.Duration(n)*time.Minute).UnixMilli())
	}
	return tasks
}

func withSchedules(t *testing.T, first time.Time) *testkit.Home {
	home := testkit.NewHome(t)
	home.Run("config")
	must(t, os.WriteFile(filepath.Join(home.Dir, "data", "tasks.json"), taskFile(reminders(scheduleCount, first)), 0o600))
	return home
}

func TestSchedulesWaiting(t *testing.T) {
	home := withSchedules(t, time.Now().Add(time.Hour))
	began := time.Now()
	home.Run("schedule", "list")
	series{time.Since(began)}.print("schedules: list 1,000, with no gateway running")
	var health api.Health
	must(t, json.Unmarshal([]byte(home.Run("gateway", "status", "--json")), &health))
	time.Sleep(3 * time.Second)
	report("schedules: 1,000 waiting", "%v", familyOf(t, health.PID).watch(time.Minute))
	home.Run("gateway", "status") // it must still be there
}

func TestSchedulesMissed(t *testing.T) {
	home := withSchedules(t, time.Now().AddDate(-1, 0, 0))
	began := time.Now()
	testkit.Eventually(t, "all to fire", func() bool {
		return strings.Count(home.Run("tasks", "list", "--json"), `"status":"completed"`) == scheduleCount
	})
	series{time.Since(began)}.print("schedules: fire 1,000 missed for a year")
}
