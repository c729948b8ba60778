package cli_test

import (
	"encoding/json"
	"testing"

	"qwenaudio/internal/testkit"
)

func TestDevicesAreListedForScriptsInAnyLanguage(t *testing.T) {
	home := testkit.NewHome(t, append(testkit.NewSoundCard(t, testkit.SpeechRate).Env(), "LANG=zh_CN.UTF-8")...)
	var devices []struct {
		Kind, Name string
		Rate       int
		Default    bool
	}
	listed, defaults := home.Run("devices", "--json"), map[string]int{}
	err := json.Unmarshal([]byte(listed), &devices)
	for _, device := range devices {
		if device.Default && device.Name != "" && device.Rate > 0 {
			defaults[device.Kind]++
		}
	}
	if err != nil || defaults["microphone"] != 1 || defaults["speaker"] != 1 {
		t.Errorf("listed %s (%v)", listed, err)
	}
}
