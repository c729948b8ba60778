package testkit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// ScriptedLLM serves an OpenAI-compatible model that answers the user's last
// message with answer. It returns the settings that select it.
func ScriptedLLM(tb testing.TB, answer func(question string) string) []string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var question string
		for _, message := range request.Messages {
			if message.Role == "user" {
				question = message.Content
			}
		}
		text, _ := json.Marshal(answer(question))
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%s},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", text)
	}))
	tb.Cleanup(server.Close)
	return []string{"QWEN_AUDIO_LOCAL_LLM_BASE_URL=" + server.URL + "/v1", "QWEN_AUDIO_LOCAL_LLM_MODEL=scripted"}
}
