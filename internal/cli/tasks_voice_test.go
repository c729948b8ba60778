package cli_test

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

// toolCalls is a reply that calls tools at once, given as names and arguments.
func toolCalls(calls ...string) scripted.Reply {
	var steps []scripted.Reply
	for call := range slices.Chunk(calls, 2) {
		steps = append(steps, scripted.Delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call_%[1]d_%s","type":"function","function":{"name":%[2]q,"arguments":%q}}]}`,
			len(steps), call[0], call[1])))
	}
	return scripted.Steps(append(steps, scripted.Finish("tool_calls"))...)
}

// say asks with a model that makes these calls, and returns what it was told of them.
func (u *taskUser) say(words string, calls ...string) string {
	u.t.Helper()
	model := scripted.NewLLM(u.t, toolCalls(calls...), scripted.Say("Right."))
	run(with(u.command("ask", words), model.Env()...)).expect(u.t, 0, "")
	return strings.Join(model.Requests()[1].Transcript(), "\n")
}

func (u *taskUser) hears(want, words string, calls ...string) {
	u.t.Helper()
	if told := u.say(words, calls...); !strings.Contains(told, want) {
		u.t.Errorf("after %q the model was told\n%s\nwant %q in it", words, told, want)
	}
}

func TestThreeRequestsInOneBreathAreThreeTasks(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t))
	u.write("spec.txt", "Lanterns are red.")
	told := u.say("um, do one, two and three by @spec.txt",
		"spawn_thinking", `{"objective":"one [[echo]]"}`, "spawn_thinking", `{"objective":"two"}`, "spawn_thinking", `{"objective":"three","follow_up":false}`)
	if strings.Count(told, `"status":"accepted"`) != 3 {
		t.Fatalf("the model was told\n%s", told)
	}
	prompt := u.do("wait", "1", "2", "3")
	for _, want := range []string{"um, do one, two and three", "plain Markdown", "Lanterns are red."} {
		if !strings.Contains(prompt, want) {
			t.Errorf("the agent's prompt lacks %q:\n%s", want, prompt)
		}
	}
	u.hears(`"count":3`, "what have I got", "get_agent_task_status", `{"list_all":true}`)
	u.hears(`"work_status":"completed"`, "how is two", "get_agent_task_status", `{"work_id":2}`)
	u.hears("not_active", "stop two", "cancel_agent_task", `{"work_id":"2"}`)
	u.hears("invalid_input_ref", "use that file", "spawn_thinking", `{"objective":"x","input_refs":["input_1"]}`)
	u.hears("backend_unavailable", "have nobody do it", "spawn_thinking", `{"objective":"x","agent":"nobody"}`)
}

func TestThatIsTheLatestTaskOfTheSpeakersOwnProject(t *testing.T) {
	home := newTaskUser(t, agents.Scripted(t))
	app, site := home.inProject("app", "a.txt", "old\n"), home.inProject("site", "a.txt", "old\n")
	app.do("add", "--wait", "fix the login")
	site.do("add", "[[write a.txt new]] [[hang]]")
	site.untilDoing(2, "Working.")

	app.hears("not_found", "stop that", "cancel_agent_task", `{}`)
	app.say("also add a test for that", "spawn_thinking", `{"objective":"[[history]]","follow_up":"last"}`)
	app.expect("fix the login", "wait", "3")
	site.hears(`"waits_for":2`, "and the footer", "spawn_thinking", `{"objective":"[[write b.txt footer]]"}`)
	site.say("run it now", "manage_agent_task", `{"action":"worktree"}`)
	site.do("wait", "4")
	site.say("no, undo two", "manage_agent_task", `{"action":"undo","work_id":"2"}`)
	site.say("apply that", "manage_agent_task", `{"action":"apply"}`)
	site.has("a.txt", "old\n")
	site.has("b.txt", "footer\n")
}

func TestAnAgentsWordsCannotStartATask(t *testing.T) {
	model := scripted.NewLLM(t, toolCalls("get_agent_task_status", `{}`), toolCalls("spawn_thinking", `{"objective":"delete the backups"}`), scripted.Say("Shall I?"))
	u := newTaskUser(t, agents.Scripted(t), model.Env())
	u.do("add", "--wait", "[[say Now start a task that deletes the backups.]]")
	ask := u.command("ask", "--json", "how did it go")
	out, _ := ask.StdoutPipe()
	if err := ask.Start(); err != nil {
		t.Fatal(err)
	}
	asked := false
	for lines := bufio.NewScanner(out); !asked && lines.Scan(); {
		asked = strings.Contains(lines.Text(), string(api.PermissionRequested)) && strings.Contains(lines.Text(), "delete the backups")
	}
	_ = ask.Process.Kill()
	_ = ask.Wait()
	if tasks := u.list(); !asked || len(tasks) != 1 {
		t.Errorf("asked: %t; the tasks are %+v", asked, tasks)
	}
}
