package gateway

import (
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/usage"
)

// recordUsage notes the calls of a model in a role, such as "voice".
func (g *gateway) recordUsage(role, provider string) func(model string, tokens usage.Tokens) {
	return func(model string, tokens usage.Tokens) {
		call := usage.Call{At: time.Now().UTC(), Role: role, Provider: provider, Model: model, Tokens: tokens}
		if err := usage.Record(g.Config.Dirs.Usage(), call); err != nil {
			g.Log.Warn("usage.record_failed", "message", err)
		}
	}
}

// recordSpeech notes the audio time of a voice's turns.
func (g *gateway) recordSpeech(provider string) func(model string, audio usage.AudioTime) {
	return func(model string, audio usage.AudioTime) {
		if provider == config.Local {
			model = "local speech" // its language model neither hears nor speaks
		}
		speech := usage.Speech{At: time.Now().UTC(), Role: "voice", Provider: provider, Model: model, AudioTime: audio}
		if err := usage.RecordSpeech(g.Config.Dirs.Usage(), speech); err != nil {
			g.Log.Warn("usage.record_failed", "message", err)
		}
	}
}
