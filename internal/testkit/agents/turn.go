package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	acp "github.com/coder/acp-go-sdk"
)

// A scriptedTurn is the scripted agent's work on one prompt.
type scriptedTurn struct {
	scene
	agent   *scriptedAgent
	session *scriptedSession
	calls   []string
	spoke   bool
}

func (t *scriptedTurn) play(ctx context.Context) (any, *acp.RequestError) {
	for _, c := range cuesIn(t.prompts[len(t.prompts)-1]) {
		if c.verb == "fail" {
			return nil, acp.NewInternalError(object{"details": c.rest})
		}
		if t.act(ctx, c); ctx.Err() != nil {
			return object{"stopReason": "cancelled"}, nil
		}
	}
	if !t.spoke {
		t.say("Done.")
	}
	return object{"stopReason": "end_turn"}, nil
}

func (t *scriptedTurn) act(ctx context.Context, c cue) {
	count, _ := strconv.Atoi(c.rest)
	switch c.verb {
	case "write":
		t.write(c.rest)
	case "run":
		t.run(ctx, c.rest)
	case "ask":
		t.ask(ctx, object{"sessionId": t.session.ID, "toolCall": t.begin("execute", c.rest), "options": []object{
			{"optionId": "always", "name": "Always", "kind": "allow_always"},
			{"optionId": "no", "name": "No", "kind": "reject_once"},
			{"optionId": "yes", "name": "Yes", "kind": "allow_once"},
		}})
	case "request":
		t.ask(ctx, json.RawMessage(strings.NewReplacer("SESSION", t.session.ID, "LONG", strings.Repeat(strings.Repeat("x", 1022)+`\n`, 11<<10)).Replace(c.rest)))
	case "send":
		fmt.Println(strings.ReplaceAll(c.rest, "SESSION", t.session.ID))
	case "plan":
		var entries []object
		for text := range strings.SplitSeq(c.rest, "|") {
			entries = append(entries, object{"content": text, "status": "pending", "priority": "medium"})
		}
		t.agent.update(t.session, object{"sessionUpdate": "plan", "entries": entries})
	case "burst":
		for i := range count {
			t.say(strconv.Itoa(i) + " ")
		}
	case "repeat": // encoding it would take seconds under the race detector
		t.spoke = true
		fmt.Printf(`{"method":"session/update","params":{"sessionId":%q,"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"%s"}}}}`+"\n",
			t.session.ID, strings.Repeat("x", count))
	case "crash":
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(3)
	case "deaf":
		t.say("Working.")
		select {}
	case "silent":
		t.spoke = true
	case "pid":
		t.say(strconv.Itoa(os.Getpid()))
	case "cwd":
		t.say(t.session.Dir)
	case "env":
		t.say(strings.Join(os.Environ(), "\n"))
	case "calls":
		t.say(strings.Join(t.calls, " "))
	default:
		t.perform(ctx, c, t.say)
	}
}

func (t *scriptedTurn) say(text string) {
	t.spoke = true
	t.agent.update(t.session, object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
}

// begin reports a tool call, and returns the least that refers to it.
func (t *scriptedTurn) begin(kind, subject string) object {
	id := rand.Text()
	t.agent.update(t.session, object{"sessionUpdate": "tool_call", "toolCallId": id, "kind": kind, "title": subject, "status": "in_progress", "rawInput": object{"command": subject}})
	return object{"toolCallId": id}
}

func (t *scriptedTurn) finish(call, content object, err error) {
	call["sessionUpdate"], call["status"], call["content"] = "tool_call_update", "completed", []object{content}
	if err != nil {
		call["status"] = "failed"
	}
	t.agent.update(t.session, call)
}

func (t *scriptedTurn) write(pathAndText string) {
	name, text, _ := strings.Cut(pathAndText, " ")
	path := filepath.Join(t.session.Dir, name)
	call := t.begin("edit", name)
	old, _ := os.ReadFile(path)
	err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+"\n"), 0o644))
	t.finish(call, object{"type": "diff", "path": path, "oldText": string(old), "newText": text + "\n"}, err)
}

// run leaves the agent's process group, as the commands of real agents do.
func (t *scriptedTurn) run(ctx context.Context, command string) {
	call := t.begin("execute", command)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.SysProcAttr = t.session.Dir, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.CombinedOutput()
	t.finish(call, object{"type": "content", "content": object{"type": "text", "text": string(output)}}, err)
}

func (t *scriptedTurn) ask(ctx context.Context, params any) {
	reply, _ := acp.SendRequest[struct{ Outcome struct{ OptionID string } }](t.agent.conn, ctx, acp.ClientMethodSessionRequestPermission, params)
	t.say(cmp.Or(reply.Outcome.OptionID, "cancelled"))
}
