package backend_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

func TestWorkIsReportedAsItGoes(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	l := u.tell(u.open(""), "[[plan Write|Check]] [[write a.txt one]] [[run cat a.txt]] [[say All well.]]", "")
	path := filepath.Join(u.project, "a.txt")
	want := []api.WorkStep{
		{Kind: "edit", Title: "a.txt", Status: "in_progress"},
		{Kind: "edit", Title: "a.txt", Status: "completed", Diff: fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -0,0 +1 @@\n+one\n", path)},
		{Kind: "execute", Title: "cat a.txt", Status: "in_progress"},
		{Kind: "execute", Title: "cat a.txt", Status: "completed", Output: "one\n"},
	}
	if diff := cmp.Diff(want, l.steps); diff != "" {
		t.Error(diff)
	}
	u.expect(fmt.Sprint(l.plan, l.said()), "[{Write pending} {Check pending}]All well.")
}

func TestABurstLosesNothing(t *testing.T) {
	var want strings.Builder
	for i := range 20_000 {
		fmt.Fprint(&want, i, " ")
	}
	if got := newUser(t, agents.Scripted(t)).answer("[[burst 20000]]"); got != want.String() {
		t.Errorf("got %d bytes of %d", len(got), want.Len())
	}
}

func TestLongLinesAndOddOnesDoNoHarm(t *testing.T) {
	t.Parallel()
	u := newUser(t, agents.Scripted(t))
	if got := len(u.answer("[[repeat 11000000]]")); got != 11_000_000 {
		t.Errorf("got %d bytes", got)
	}
	got := u.answer(`[[send Welcome!]] [[send 7]] [[send {"method":"session/update","params":5}]] [[send {"method":"craft/private"}]]
		[[send {"id":"x","method":"fs/write_text_file","params":{}}]] [[send {"id":99,"result":{}}]]
		[[send {"method":"session/update","params":{"sessionId":"SESSION","update":{"sessionUpdate":"novelty"}}}]] [[say Fine.]]`)
	if got != "Fine." {
		t.Errorf("it said %q", got)
	}
}

type panicky struct{ listener }

func (*panicky) Plan([]api.PlanStep)                                    { panic("in Plan") }
func (*panicky) Permit(context.Context, api.Authorization) api.Decision { panic("in Permit") }

func TestAPanicCostsOneMessage(t *testing.T) {
	u, l := newUser(t, agents.Scripted(t)), &panicky{}
	_, err := u.open("").Prompt(t.Context(), "[[plan A]] [[ask ls]] [[say , and on.]]", nil, l)
	u.must(err)
	u.expect(l.said(), "cancelled, and on.")
}

func TestTasksShareAProcessUnlessTheirWorldsDiffer(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	pids := make([]string, 3)
	var tasks sync.WaitGroup
	for i := range pids { // each ends only once the next has begun
		tasks.Go(func() {
			pids[i] = u.answer(fmt.Sprintf("[[write %d x]] [[wait %s/%d]] [[pid]]", i, u.project, (i+1)%3))
		})
	}
	tasks.Wait()
	u.world.Environment["TMUX_PANE"] = "%7"
	if again := u.answer("[[pid]]"); pids[0] != pids[1] || pids[1] != pids[2] || again != pids[0] {
		t.Errorf("processes %v, then %s", pids, again)
	}
	u.world.Environment["HTTPS_PROXY"] = "http://127.0.0.1:9"
	if u.answer("[[pid]]") == pids[0] {
		t.Error("another environment got the same process")
	}
	u.world.Settings["QWEN_AUDIO_AGENT_BACKEND_SHARED"] = "off"
	if first := u.answer("[[pid]]"); first == u.answer("[[pid]]") {
		t.Error("a process was shared")
	}
}

func TestAProcessLeavesOnceItIsIdle(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	u.pool.SetIdleLife(0)
	busy := u.open("")
	if pid := u.answer("[[pid]]"); pid != u.tell(busy, "[[pid]]", "").said() {
		t.Error("it left with a session open")
	}
	busy.Close()
	testkit.Eventually(t, "it to leave", func() bool { return !u.pool.Warm() })
	u.expect(u.pool.Health(u.agent()).Code, "NOT_STARTED")
}

func TestASessionIsRestoredOrSaidToBeLost(t *testing.T) {
	for flaw, lost := range map[string]bool{"": false, "forgetful": true} {
		u := newUser(t, agents.Scripted(t, flaw))
		s := u.open("")
		u.tell(s, "The word is plum.", "")
		s.Close()
		u.expect(u.tell(u.open(s.ID()), "[[history]]", "").said(), "plum")
		u.restart()
		again := u.open(s.ID())
		said := u.tell(again, "[[history]]", "").said()
		if again.ContextLost() != lost || (again.ID() != s.ID()) != lost || strings.Contains(said, "plum") == lost || strings.Contains(said, "Replayed") {
			t.Errorf("%q: lost is %v, and it said %q", flaw, again.ContextLost(), said)
		}
	}
}

func TestFailuresAreInPlainWords(t *testing.T) {
	u := newUser(t, agents.Scripted(t), "ACP_API_KEY=sk-very-secret")
	for prompt, want := range map[string]string{
		"[[fail Bad key sk-very-secret]]": "Scripted failed: Bad key [REDACTED]",
		"[[silent]]":                      "Scripted ended without doing or saying anything",
		"[[crash]]":                       "Scripted stopped unexpectedly (exit status 3). It said: out of cheese",
	} {
		_, err := u.open("").Prompt(t.Context(), prompt, nil, &listener{})
		u.expectError(err, want)
	}
	u.expect(u.answer("[[say Back.]]"), "Back.")
	u.expect(u.pool.Health(u.agent()).Code, "READY")

	u = newUser(t, agents.Scripted(t, "unauthorized"))
	_, err := u.tryOpen("")
	u.expectError(err, "not signed in")
	u.expect(u.pool.Health(u.agent()).Code, "AUTH_REQUIRED")
	testkit.Eventually(t, "it to leave, so that the next start sees a new sign-in", func() bool { return !u.pool.Warm() })

	u = newUser(t, nil, "AGENT_PROTOCOL=acp", `ACP_COMMAND=sh -c "echo unknown flag; exit 2"`)
	_, err = u.tryOpen("")
	u.expectError(err, "exit status 2", "unknown flag")

	u = newUser(t, nil, "AGENT_PROTOCOL=acp", `ACP_COMMAND=sh -c 'echo "$*"; exit 2' sh`, "ACP_ARGS=--api-key hunter2 --token=hunter3 --quiet")
	_, err = u.tryOpen("")
	u.expectError(err, "--api-key [REDACTED] --token=[REDACTED] --quiet")

	u = newUser(t, nil, "AGENT_PROTOCOL=acp", "ACP_COMMAND=sleep 600", "AGENT_TIMEOUT_MS=50")
	_, err = u.tryOpen("")
	u.expectError(err, "did not answer initialize in time")
}

func TestTheModelIsSetExactlyOrNotAtAll(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	s := u.open("")
	if got := u.tell(s, "[[calls]]", "").said(); got != "initialize session/new session/prompt" {
		t.Errorf("with no model set, the calls were %s", got)
	}
	u.restart()
	u.world.Settings[modelKey] = "m2"
	u.expect(u.tell(u.open(s.ID()), "[[model]]", "").said()+u.answer("[[model]]"), "m2m2")
	for _, refusal := range []struct{ flaw, model, want string }{
		{"", "Second", "it offers m1, m2"},
		{"", "M2", "it offers m1, m2"},
		{"modelless", "m2", "it offers no choice of model"},
		{"fickle", "m2", "it did not confirm"},
	} {
		_, err := newUser(t, agents.Scripted(t, refusal.flaw), modelKey+"="+refusal.model).tryOpen("")
		u.expectError(err, modelKey, refusal.want)
	}
}

func TestCancellingStopsTheWorkEvenByForce(t *testing.T) {
	t.Parallel()
	u := newUser(t, agents.Scripted(t))
	for cue, survives := range map[string]bool{"[[hang]]": true, "[[deaf]]": false} {
		pid, _ := strconv.Atoi(u.answer("[[pid]]"))
		l := &listener{}
		cancel := u.begin(u.open(""), cue, l)
		testkit.Eventually(t, "work", func() bool { return l.said() == "Working." })
		if reason := cancel(); reason != "cancelled" || proc.Alive(pid) != survives {
			t.Errorf("%s ended with %q; alive: %v", cue, reason, proc.Alive(pid))
		}
	}
}

func TestCommandsThatLeftTheAgentAreKnownAndEndWithIt(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	u.answer("[[run sleep 600 >/dev/null 2>&1 & echo $! > pid]]")
	orphan := u.awaitPID("pid")
	if !u.pool.Started(orphan) || u.pool.Started(os.Getpid()) || u.pool.Started(0) {
		t.Error("Started is wrong")
	}
	u.pool.Close()
	u.awaitEnd(orphan)
}

func TestFilesGoInTheFormThatTheAgentTakes(t *testing.T) {
	u, l := newUser(t, agents.Scripted(t)), &listener{}
	_, err := u.open("").Prompt(t.Context(), "[[echo]]", []backend.File{
		{Name: "a.png", MIME: "image/png", Data: []byte{0x89}},
		{Name: "b.txt", MIME: "text/plain", Data: []byte("Some words.")},
		{Name: "c d.pdf", MIME: "application/pdf", Path: "/docs/c d.pdf"},
	}, l)
	u.must(err)
	u.expect(l.said(), "image/png\nSome words.\nfile:///docs/c%20d.pdf")
}
