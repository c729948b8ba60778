package intent

import (
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func after(tool, arguments, result string) Router {
	r := newRouter()
	r.Lists = func() []string { return []string{"camping"} }
	r.Last = []Deed{{api.IntendedCall{Tool: tool, Arguments: []byte(arguments)}, result, now}}
	return r
}

func TestWhatWasJustAddedCanBeTakenBack(t *testing.T) {
	list := after(notesTool, `{"action":"add","items":["hope","tent"]}`, `{"status":"ok","list":"camping","added":["hope"],"duplicates":["tent"]}`)
	talk(t, list,
		"Undo that. -> notes {action:remove,list:camping,items:[hope]}",
		"撤销 -> notes {action:remove,list:camping,items:[hope]}",
		"No, that's wrong. -> Take hope off your camping list?",
		"No. -> Okay, I won't.",
		"No, I said rope, not hope. -> Take hope off your camping list? Add rope to your camping list?",
		"Yes. -> notes {action:remove,list:camping,items:[hope]} notes {action:add,list:camping,items:[rope]}",
		"No. -> answer",
		"Don't undo that. -> answer",
		"I said, what is the capital of Peru? -> answer")
	list.Now = now.Add(10 * time.Minute)
	talk(t, list, "Undo that. -> answer")

	talk(t, after(remindTool, `{"reminder":"call one"}`, `{"status":"scheduled","number":4}`),
		"Oops, cancel that. -> cancel_agent_task {work_id:4}",
		"No, I said call Mum. -> Cancel this: call one?")

	fact := after(memoryTool, `{"action":"append","content":"I like robots"}`, `{"status":"ok"}`)
	fact.Documents.Facts = "- I like tea\n- I like robots"
	talk(t, fact,
		"Scratch that. -> Forget this: I like robots?",
		"Yes. -> memory {action:replace,document:memory,old_text:- I like robots,new_text:}")
}

func TestNothingElseIsTakenBack(t *testing.T) {
	for _, r := range []Router{
		newRouter(),
		after(notesTool, `{"action":"add","items":["tent"]}`, `{"status":"ok","list":"camping","duplicates":["tent"]}`),
		after(notesTool, `{"action":"show"}`, `{"status":"ok","list":"camping","items":[{"text":"tent"}]}`),
		after(memoryTool, `{"action":"append","content":"My PIN is 1234"}`, `{"error_code":"sensitive"}`),
	} {
		talk(t, r, "Delete that. -> answer")
	}
}
