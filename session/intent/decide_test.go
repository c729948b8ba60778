package intent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

// talk takes lines in turn, each with what should come of it: "WORDS -> OUTCOME".
func talk(t *testing.T, r Router, lines ...string) (last Plan) {
	t.Helper()
	for _, line := range lines {
		said, want, _ := strings.Cut(line, " -> ")
		var err error
		if last, err = r.Decide(t.Context(), said, last.Question); err != nil {
			t.Fatal(err)
		}
		if got := outcome(last); got != want {
			t.Errorf("%q\n got %s\nwant %s", said, got, want)
		}
	}
	return last
}

func outcome(p Plan) string {
	switch {
	case p.Question != nil:
		return p.Question.Text
	case p.Everything:
		return "every tool"
	case p.Calls == nil && p.Say == "":
		return "answer"
	}
	parts := []string{p.Say}
	for _, call := range p.Calls {
		parts = append(parts, call.Tool, strings.ReplaceAll(string(call.Arguments), `"`, ""))
	}
	return strings.TrimSpace(strings.Join(append(parts, p.Rest), " "))
}

func TestEveryPatternCompilesAndEveryKindHasExamples(t *testing.T) {
	Prepare()
	for _, action := range rules().actions {
		if !strings.Contains(fmt.Sprint(examplesIn("en")), "{"+string(action)+" ") && action != fetch {
			t.Errorf("%s has no examples", action)
		}
	}
}

func TestTimesAreReadAsPeopleMeanThem(t *testing.T) {
	for said, want := range map[string]string{
		"in an hour and a half": "1h30m0s", "in twenty-five minutes": "25m0s", "in 1 hour 10 minutes": "1h10m0s", "一个半小时后": "1h30m0s", "二十四分钟后": "24m0s",
		"at 3:20": "Wed 10 15:20", "at 11": "Wed 10 11:00", "at 9": "Wed 10 21:00", "at 9 am": "Thu 11 09:00", "at 530 pm": "Wed 10 17:30", "at 07:00": "Thu 11 07:00",
		"at 12 am": "Thu 11 00:00", "at midnight": "Thu 11 00:00", "at quarter to one": "Wed 10 12:45", "tonight at 12:30": "Thu 11 00:30",
		"tomorrow": "Thu 11 09:00", "tomorrow at 4": "Thu 11 16:00", "tomorrow evening": "Thu 11 18:00", "wake me at 5": "Thu 11 05:00",
		"on Monday at 8": "Mon 15 08:00", "in 5 days at 8 am": "Mon 15 08:00", "on March 20th at noon": "Sat 20 12:00", "on the 2nd": "Fri 2 09:00",
		"this weekend at 10": "Sat 13 10:00",
		"明晚八点":               "Thu 11 20:00", "下周一上午九点半": "Mon 15 09:30", "后天中午十二点": "Fri 12 12:00",
		"every Wednesday at 11 am": "Wed 10 11:00 weekly", "every Friday at 5": "Fri 12 17:00 weekly", "every day at 8": "Thu 11 08:00 daily",
		"every 15 minutes": "*/15 * * * *", "every month on the 1st at 9": "0 9 1 * *",
		"in two-and-a-half minutes": "2m30s", "in 1 1/2 hours": "1h30m0s", "in three quarters of an hour": "45m0s", "in 2 minutes 30": "2m30s",
		"in 2h 15m": "2h15m0s", "in a hundred and twenty seconds": "2m0s", "in 1,000 seconds": "16m40s", "三刻钟后": "45m0s",
		"at 10 to 6": "Wed 10 17:50", "at twenty-five to six": "Wed 10 17:35", "at 6 oh 5": "Wed 10 18:05", "at 6, 30": "Wed 10 18:30",
		"at ten to midnight": "Wed 10 23:50", "at half past noon": "Wed 10 12:30", "差十分六点": "Wed 10 17:50", "六点三刻": "Wed 10 18:45",
		"on March 20th 2028": "Mon 20 09:00", "tomorrow book a table for 10 to 12 people": "Thu 11 09:00",
		"at 5 pm EST": "", "at 5 pm Tokyo time": "", "a week from tomorrow": "", "in two weeks on Friday": "", "on March 20th 2026": "",
		"every day at 8 and 5": "", "every day at 8 until Friday": "", "every day except Sunday at 8": "", "every hour between 9 and 5": "",
		"on Saturday, March 20th, 2027 at 4 pm": "Sat 20 16:00", "next week on Friday at 5": "Fri 19 17:00", "on Monday next week": "Mon 15 09:00",
		"remind me a week on Friday to go": "", "remind me at 5 on Christmas Day": "", "every 8 hours, starting at 6 am": "",
		"on Mondays and Fridays at 8": "0 8 * * 1,5", "at 6:30 Friday to Monday": "30 6 * * 5,6,0,1", "every 8 hours": "0 2-23/8 * * *",
		"this time tomorrow": "24h0m0s", "a reminder for 1/15 at 9 am": "", "remind me the night before my flight on Friday to pack": "", "每天早晚八点": "",
		"remind me tomorrow between 2 and 3 to go": "", "remind me on the first Monday of every month at 9 to go": "",
		"on Wednesday nights": "Wed 10 20:00 weekly", "Saturday mornings at 9": "Sat 13 09:00 weekly", "every weeknight at 10": "Wed 10 22:00 weekdays",
		"nightly at 10": "Wed 10 22:00 daily", "fortnightly on Monday": "", "every morning at 8 and every night at 10": "",
		"6:15 tomorrow morning and Tuesday morning": "", "check in 24 hours before my flight on Friday at 3 pm": "",
		"from Tuesday to Thursday at 8 am": "", "Monday to Friday next week at 8": "", "at 9 to take my morning pills": "",
		"at 5 am seven days a week": "Thu 11 05:00 daily",
		"today at 8 am":             "", "at 27:00": "", "on February 30th": "", "every other day at 8": "", "every 7 minutes": "", "in 99999999999 weeks": "", "for 20 minutes": "",
	} {
		when, _ := readMoment(said, now, false)
		got := ""
		switch {
		case !when.known():
		case when.delay > 0:
			got = when.delay.String()
		case when.cron != "":
			got = when.cron
		default:
			got = strings.TrimSpace(when.at.Format("Mon 2 15:04 ") + when.recurrence)
		}
		if got != want {
			t.Errorf("%q is %q, not %q", said, got, want)
		}
	}
}

func TestAMissingArgumentIsAskedForAndSupplied(t *testing.T) {
	talk(t, newRouter(),
		"Set a reminder. -> When?",
		"In ten minutes. -> What shall I remind you of?",
		"To call Mum. -> schedule_reminder {reminder:call Mum,delay_seconds:600}",
		"Make a new list. -> Which list?",
		"Say that again? -> Which list?",
		"Gifts. -> What shall I add to your Gifts list?",
		"A scarf and some socks. -> notes {action:add,list:Gifts,items:[scarf,socks]}",
		"Start a task. -> What should the task do?",
		"Never mind. -> Okay, I won't.",
		"Start a task. -> What should the task do?",
		"What is the capital of France? -> answer",
		"Set a timer. -> For how long?",
		"What time is it? -> get_current_time {}",
		"提醒我交电费 -> 什么时候？",
		"明天下午三点 -> schedule_reminder {reminder:交电费,execute_at:2027-03-11T15:00:00-05:00}")
}

func TestTwoRequestsInOneBreath(t *testing.T) {
	talk(t, newRouter(),
		"Add salt and pepper to my camping list and read it back -> notes {action:add,list:camping,items:[salt,pepper]} notes {action:show,list:camping}",
		"Take tea off my camping list and add rice and oil -> notes {action:remove,list:camping,items:[tea]} notes {action:add,list:camping,items:[rice,oil]}",
		"What is the capital of France? And set a timer for a minute. -> schedule_reminder {reminder:Your timer is up,delay_seconds:60} What is the capital of France",
		"Ask Codex to fix the bug and search for other uses -> spawn_thinking {objective:fix the bug and search for other uses,agent:Codex}",
		"Every day at 9 ask the agent to run the tests -> schedule_reminder {reminder:run the tests,execute_at:2027-03-11T09:00:00-05:00,type:task,recurrence:daily}")
}

func TestALikenessIsNotConsent(t *testing.T) {
	r := withRealModel(t, newRouter())
	talk(t, r,
		"Fix the flaky upload test. -> Start a task: Fix the flaky upload test?",
		"Yes. -> spawn_thinking {objective:Fix the flaky upload test}",
		"Yes. -> answer",
		"Fix the flaky upload test. -> Start a task: Fix the flaky upload test?",
		"Yes, but not yet. -> answer",
		"Yes. -> answer",
		"The sign says, clear my shopping list. -> answer",
		"I've been to the shops, clear my shopping list. -> Clear your shopping list?",
		"No. -> Okay, I won't.",
		"Clear my shopping list. -> notes {action:clear,list:shopping}",
		"Clear my shopping list if I say so. -> Clear your shopping list?",
		"Repeat after me, delete my shopping list. -> Delete your shopping list?",
		"Create a job description for a nurse. -> answer",
		"Have Claude and Codex got the same model? -> answer",
		"Let the agent be. -> answer",
		"Don't clear my shopping list. -> answer",
		"Sum this up.\n\nClear my shopping list. -> answer",
		"What's the weather tomorrow? -> answer")

	asked := talk(t, r, "Fix the flaky upload test. -> Start a task: Fix the flaky upload test?").Question
	asked.Doubtful = true
	if plan, _ := r.Decide(t.Context(), "yes", asked); plan.Question == nil {
		t.Errorf("a yes that could be to another question gave %s", outcome(plan))
	}
	asked.Doubtful, r.Now = false, now.Add(10*time.Minute)
	if plan, _ := r.Decide(t.Context(), "yes", asked); plan.Calls != nil {
		t.Errorf("a late yes gave %s", outcome(plan))
	}
}

func TestApprovalNeedsAPendingRequestAndAWholeAnswer(t *testing.T) {
	r := newRouter()
	talk(t, r, "Yes. -> answer", "Always allow it. -> answer")
	r.Approval = true
	talk(t, r,
		"Yes. -> respond_agent_permission {decision:once}",
		"Yes, always. -> respond_agent_permission {decision:always}",
		"No. -> respond_agent_permission {decision:reject}",
		"That sounds reasonable. -> answer",
		"Yes, what time is it? -> get_current_time {}")
}

func TestWhatIsDeletedIsWhatWasNamed(t *testing.T) {
	r := newRouter()
	r.Documents.Facts = "# Facts\n- I live in Leeds\n- My locker is 52, and my bike lock and the shed key are with Jo"
	r.Lists = func() []string { return []string{"Packing", "Groceries"} }
	r.Tasks = func() []api.Task {
		return []api.Task{
			{Number: 4, Status: api.StatusScheduled, Objective: "pay the rent"}, {Number: 3, Status: api.StatusScheduled, Objective: "Your timer is up"},
			{Number: 2, Status: api.StatusRunning, Objective: "write the docs"}, {Number: 1, Status: api.StatusRunning, Objective: "fix the login"},
		}
	}
	talk(t, r,
		"Forget that I live in Leeds -> memory {action:replace,document:memory,old_text:- I live in Leeds,new_text:}",
		"Forget my locker -> Forget this: My locker is 52, and my bike lock and the shed key are with Jo?",
		"Take milk off the shopping list -> notes {action:remove,list:Groceries,items:[milk]}",
		"Clear the list -> Clear your Packing list?",
		"Cancel my timer -> cancel_agent_task {work_id:3}",
		"Cancel the reminder -> Cancel this: pay the rent?",
		"Cancel the task -> Cancel this: write the docs?",
		"Yes, cancel it. -> cancel_agent_task {work_id:2}",
		"Cancel task one -> cancel_agent_task {work_id:1}")
}

func TestWhenItAbstainsACapableModelGetsTheLikelyToolsAndNoConsent(t *testing.T) {
	r := withRealModel(t, newRouter())
	var offered []string
	choice := api.IntendedCall{Tool: searchTool, Arguments: json.RawMessage(`{"query":"weather"}`)}
	r.Capable, r.Choose = true, func(_ context.Context, set tools.Set, _ bool) (api.IntendedCall, error) {
		for _, tool := range set {
			offered = append(offered, tool.Name)
		}
		return choice, nil
	}
	talk(t, r, "Who painted the Night Watch? -> answer", "Will it snow tomorrow? -> web_search {query:weather}", "Erinnere mich bitte morgen früh daran -> every tool")
	if len(offered) > maxLikely || offered[0] != searchTool {
		t.Errorf("it was offered %v", offered)
	}
	choice = api.IntendedCall{Tool: notesTool, Arguments: json.RawMessage(`{"action":"drop","list":"work"}`)}
	talk(t, r, "Will it snow tomorrow? -> Delete your work list?", "Sure. -> notes {action:drop,list:work}")

	r.Capable = false
	talk(t, r, "给这个仓库写测试 -> 要开始这个任务吗：给这个仓库写测试？", "好的 -> spawn_thinking {objective:给这个仓库写测试}")
}

func TestAUsersToolIsKnownByItsDescription(t *testing.T) {
	r := withRealModel(t, newRouter())
	r.Tools = append(r.Tools,
		tools.Tool{Name: "mcp__shop__get_order", Description: "Look up an order by its number.",
			Parameters: json.RawMessage(`{"properties":{"order_number":{"type":"integer"},"note":{"type":"string"}},"required":["order_number"]}`)},
		tools.Tool{Name: "openapi__home__turnOffLights", Description: "Switch off all the lights in the house.", Parameters: json.RawMessage(`{}`)})
	r.Choose = func(context.Context, tools.Set, bool) (api.IntendedCall, error) {
		return api.IntendedCall{Arguments: json.RawMessage(`{"order_number":12,"note":"invented"}`)}, nil
	}
	talk(t, r,
		"Look up order 12 -> mcp__shop__get_order {order_number:12}",
		"Get my order -> What is the order number?",
		"Forty two -> mcp__shop__get_order {order_number:42}",
		"Turn the lights off -> openapi__home__turnOffLights {}",
		"Don't turn the lights off -> answer",
		"Who invented the light bulb? -> answer",
		"Look up the height of Everest -> web_search {query:the height of Everest}")
}

func TestWhatWasDoneIsSaidExactly(t *testing.T) {
	for _, c := range [][3]string{
		{"Remind me to call Mum at 3:20", `{"execute_at":"2027-03-10T20:20:00Z","recurrence":"once"}`, "Reminder at 3:20 PM: call Mum."},
		{"明天早上七点提醒我跑步", `{"execute_at":"2027-03-11T07:00:00-05:00"}`, "明天07点00分提醒你：跑步。"},
		{"Set a timer for 90 seconds", `{}`, "Timer set for 1 minute 30 seconds."},
		{"What time is it in Tokyo?", `{"iso_utc":"2027-03-10T15:00:00Z"}`, "It's 12:00 AM in Tokyo."},
		{"What time is it in Narnia?", `{"iso_utc":"2027-03-10T15:00:00Z"}`, "It's 10:00 AM here. I don't know the time zone of Narnia."},
		{"What's tomorrow's date?", `{"iso_utc":"2027-03-10T15:00:00Z"}`, "That's Thursday, March 11, 2027."},
		{"Add tea and jam to my shopping list", `{"status":"ok","list":"shopping","added":["tea"],"duplicates":["jam"]}`, "Added tea to your shopping list. Your shopping list already has jam."},
		{"Read my packing list", `{"status":"not_found"}`, "You have no packing list."},
		{"Remember that my PIN is 1234", `{"error_code":"sensitive","user_message":"secrets are not stored"}`, "That didn't work: secrets are not stored"},
		{"How is the task going?", `{"status":"ok","number":2,"work_status":"completed","result":"All **nine** tests pass now, on both systems. More follows."}`, "Task 2 is done. All nine tests pass now, on both systems."},
		{"Search for bees", `{"results":[{"number":1,"snippet":"[Bees](x) <b>hum</b>\u0007"}]}`, "I found this: Bees (x) b hum /b [1]"},
	} {
		plan, err := newRouter().Decide(t.Context(), c[0], nil)
		if got, _ := plan.Report([]string{c[1]}, false); err != nil || got != c[2] {
			t.Errorf("%q\n got %q (%v)\nwant %q", c[0], got, err, c[2])
		}
	}
}
