package usage_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/usage"
)

func TestUseIsSummedByDayModelAndRole(t *testing.T) {
	path, today := filepath.Join(t.TempDir(), "usage.jsonl"), time.Date(2027, 3, 2, 0, 30, 0, 0, time.Local)
	call := func(daysAgo int, role string, input int) error {
		return usage.Record(path, usage.Call{At: today.AddDate(0, 0, -daysAgo).UTC(), Role: role, Model: "a-model-with-a-long-name", Tokens: usage.Tokens{Input: input, Output: 10, Cached: 5}})
	}
	_, torn := safefile.Append(path, []byte(strings.Repeat("\x00", 100_000)+"\n{\"at\n{}\n"))
	err := errors.Join(torn, call(40, "voice", 1), call(3, "voice", 1000), call(0, "voice", 1500), call(0, "voice", 1500), call(0, "summary", 200),
		usage.RecordSpeech(path, usage.Speech{At: today, Role: "voice", Model: "local speech", AudioTime: usage.AudioTime{HeardMs: 400, SpokenMs: 3_700_000}}))
	all, unread := usage.Totals(path)
	if err != nil || unread != nil || len(all) != 4 || all[2].Calls != 3 || all[2].Input != 3200 {
		t.Fatalf("got %+v, %v, %v", all, err, unread)
	}
	recent := usage.Last(all, 12, today)
	want := []string{
		"DAY         MODEL                 ROLE     TOKENS IN  TOKENS OUT  HEARD   SPOKEN",
		"2027-02-27  a-model-with-a-long…  voice        1,000          10      -        -",
		"2027-03-02  a-model-with-a-long…  summary        200          10      -        -",
		"2027-03-02  a-model-with-a-long…  voice        3,000          20      -        -",
		"2027-03-02  local speech          voice            -           -   0:01  1:01:40",
		"Total                                          4,200          40   0:01  1:01:40",
		"Tokens  ········▃··█  peak 3,230",
		"Audio   ···········█  peak 1:01:40",
		"        02-19  03-02",
	}
	if diff := cmp.Diff(want, append(usage.Table(recent, usage.Headings(), 80), usage.Chart(recent, usage.Headings(), 12, today)...)); diff != "" {
		t.Error(diff)
	}
	_, _ = safefile.Append(strings.Replace(path, ".jsonl", "-audio.jsonl", 1), []byte(`{"version":2}`))
	if _, err := usage.Totals(path); err == nil {
		t.Error("a newer file was read")
	}
}
