package gateway

import (
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

func TestASwitchStaysWithItsProviderAndLeavesTheOthersKeyBehind(t *testing.T) {
	settings := config.Values{config.RealtimeKey.Name: "dashscope-key"}
	for _, test := range []struct{ from, model, want string }{
		{"", "", config.DashScope},
		{"", "my-model", config.DashScope},
		{config.DashScope, "gpt-realtime", config.OpenAI},
		{config.DashScope, "local", config.Local},
		{config.OpenAI, "my-realtime-tune", config.OpenAI},
		{config.Local, "qwen", config.Local},
		{config.Local, "qwen3:4b", config.Local},
		{config.Local, "gpt-oss:20b", config.Local},
		{config.Local, "qwen-audio-3.1-realtime-plus", config.DashScope},
	} {
		got := withChoice(settings, &api.Hello{RealtimeProvider: test.from, RealtimeModel: test.model})
		if hasKey := got.Get(config.RealtimeKey) != ""; got.Provider() != test.want || hasKey != (test.want == config.DashScope) {
			t.Errorf("%+v gives %v", test, got)
		}
	}
}
