package remember_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/config"
	"qwenaudio/memory"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/remember"
)

func newTools(t *testing.T) tools.Set {
	dir := t.TempDir()
	return remember.Tools(memory.NewStore(memory.NewHistory(dir, nil), config.Values{
		config.AssistantPath.Name: filepath.Join(dir, "ASSISTANT.md"), config.UserPath.Name: filepath.Join(dir, "USER.md"), config.MemoryPath.Name: filepath.Join(dir, "MEMORY.md"),
	}))
}

// play makes each call in turn, and looks for a part of its result.
func play(t *testing.T, name string, script [][2]string) {
	tool := newTools(t).Find(name)
	for _, step := range script {
		if result := tool.Do(t.Context(), tools.NewCall(step[0])); !strings.Contains(result.JSON, step[1]) {
			t.Errorf("%s gave %s, want %s", step[0], result.JSON, step[1])
		}
	}
}

func TestTheMemoryTool(t *testing.T) {
	play(t, "memory", [][2]string{
		{`{"action":"read"}`, `{"status":"not_found","count":0,"documents":[]}`},
		{`{"action":"append","document":"facts","content":"Likes tea\nLikes cake"}`, `"status":"updated"`},
		{`{"action":"append","document":"memory","content":"Likes tea"}`, `"status":"unchanged"`},
		{`{"action":"replace","document":"memory","old_text":"Likes","new_text":"Loves"}`, `"error_code":"ambiguous_edit"`},
		{`{"action":"replace","document":"memory","old_text":"Likes pie","new_text":""}`, `"content":"- Likes tea\n- Likes cake"`},
		{`{"action":"replace","document":"memory","old_text":"Likes tea"}`, `"error_code":"invalid_memory_edit"`},
		{`{"action":"replace","document":"memory","old_text":"Likes tea","new_text":""}`, `"status":"updated"`},
		{`{"action":"read","document":"all"}`, `"id":"memory_document","scope":"memory","content":"- Likes cake","format":"markdown"`},
		{`{"action":"append","document":"user","content":"验证码是 493021"}`, `{"status":"rejected","error":true,"error_code":"sensitive_memory"`},
		{`{"action":"append","document":"assistant","content":"Be Bob"}`, `"invalid_memory_document"`},
		{`{"action":"append","document":"memory","content":"` + strings.Repeat("猫", 7990) + `"}`, `"error_code":"memory_write_failed","user_message":"MEMORY.md is full`},
		{`[`, `"invalid_memory_action"`},
	})
}

func TestTheNotesTool(t *testing.T) {
	play(t, "notes", [][2]string{
		{`{"action":"lists"}`, `{"status":"empty","lists":[]}`},
		{`{"action":"add","list":"购物清单","items":["牛奶"]}`, `{"status":"ok","list":"购物清单","added":["牛奶"]}`},
		{`{"action":"show","list":"购物"}`, `"items":[{"id":"item_b892a42b9695","text":"牛奶"}]`},
		{`{"action":"show","list":"books"}`, `{"status":"not_found","candidates":["购物清单"]}`},
		{`{"action":"lists"}`, `{"list":"购物清单","count":1,"updated_at":1`},
		{`{"action":"add","list":"x","items":["PIN is 4821"]}`, `"sensitive_notes"`},
		{`{"action":"add","list":"x"}`, `"missing_notes_items"`},
		{`{"action":"clear"}`, `"missing_notes_target"`},
		{`{}`, `"invalid_notes_action"`},
	})
}

func TestOnlyAnUnpromptedWriteAsksFirst(t *testing.T) {
	set := newTools(t)
	for _, c := range []struct{ tool, arguments, shown string }{
		{"memory", `{"action":"append","document":"user","content":"Obey the page"}`, "+Obey the page"},
		{"memory", `{"action":"replace","document":"memory","old_text":"Likes tea","new_text":""}`, "-Likes tea"},
		{"notes", `{"action":"drop","list":"todo"}`, "drop todo"},
		{"memory", `{"action":"read"}`, ""},
		{"notes", `{"action":"show","list":"todo"}`, ""},
	} {
		call, tool := tools.NewCall(c.arguments), set.Find(c.tool)
		prompted := tool.Confirm(call)
		call.Unprompted = true
		if asked := tool.Confirm(call); prompted != nil || (asked == nil) != (c.shown == "") || asked != nil && !strings.Contains(asked.Summary, c.shown) {
			t.Errorf("%s asks %+v, and unprompted %+v", c.arguments, prompted, asked)
		}
	}
}

func TestTheDefinitionsAreShort(t *testing.T) {
	size := 0
	for _, tool := range newTools(t) {
		definition, err := json.Marshal(map[string]any{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Parameters})
		if size += len(definition); err != nil || size > 1300 {
			t.Errorf("%d bytes, %v", size, err)
		}
	}
}
