package intent

import (
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func after(tool, arguments, result string) Router {
	r := newRouter()
	r.Lists = func() []string { return []string{"camping"} }
	r.Items = func(string) []string { return []string{"tent", "hope", "oats", "ham", "oat milk"} }
	r.Tasks = func() []api.Task {
		return []api.Task{{Number: 4, Status: api.StatusScheduled}, {Number: 5, Status: api.StatusRunning}}
	}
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
		"I meant to add pegs as well. -> answer",
		"Don't undo that. -> answer",
		"I said, what is the capital of Peru? -> answer")
	list.Now = now.Add(10 * time.Minute)
	talk(t, list, "Undo that. -> answer")

	talk(t, after(remindTool, `{"reminder":"call one"}`, `{"status":"scheduled","number":4}`),
		"Oops, cancel that. -> cancel_agent_task {work_id:4}",
		"No, I said call Mum. -> "+english().NoChange)

	fact := after(memoryTool, `{"action":"append","content":"I like robots"}`, `{"status":"ok"}`)
	fact.Documents.Facts = "- I like robots that dance\n- I like robots"
	talk(t, fact,
		"Scratch that. -> Forget this: I like robots?",
		"Yes. -> memory {action:replace,document:memory,old_text:- I like robots,new_text:}")
}

func TestOnlyAPlainOrderToUndoOneThingRunsAtOnce(t *testing.T) {
	list := after(notesTool, `{}`, `{"list":"camping","added":["hope"]}`)
	for _, said := range []string{"Is it possible to undo that?", "Can we delete that?", "Cancel that?"} {
		talk(t, list, said+" -> Take hope off your camping list?")
	}
	both := after(remindTool, `{"reminder":"call Sue"}`, `{"number":4}`)
	both.Last = append(both.Last, list.Last...)
	talk(t, both, "Cancel that. -> Cancel this: call Sue? Take hope off your camping list?")
	talk(t, after(remindTool, `{"reminder":"run the linter"}`, `{"number":5}`), "Undo that. -> Cancel this: run the linter?")
	list.Approval = true
	talk(t, list, "Cancel that. -> Take hope off your camping list?")
}

func TestACorrectionKeepsTheItemsThatWereRight(t *testing.T) {
	list := after(notesTool, `{}`, `{"list":"camping","added":["oats","ham"]}`)
	for _, said := range []string{"No, I said jam, not ham.", "Not ham, I said jam.", "Sorry, I meant to say oats and jam."} {
		talk(t, list, said+" -> Take ham off your camping list? Add jam to your camping list?")
	}
	talk(t, list, "No, I said jam. -> answer")
}

func TestNothingElseIsTakenBack(t *testing.T) {
	for _, r := range []Router{
		newRouter(),
		after(notesTool, `{"action":"add","items":["milk"]}`, `{"status":"ok","list":"camping","added":["milk"]}`),
		after(notesTool, `{"action":"add","items":["tent"]}`, `{"status":"ok","list":"camping","duplicates":["tent"]}`),
		after(notesTool, `{"action":"show"}`, `{"status":"ok","list":"camping","items":[{"text":"tent"}]}`),
		after(memoryTool, `{"action":"append","content":"My PIN is 1234"}`, `{"error_code":"sensitive"}`),
	} {
		talk(t, r, "Delete that. -> answer")
	}
}
