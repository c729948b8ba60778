package session

import (
	"cmp"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
)

// elapsedMs is the time since the user finished asking.
func (t *turn) elapsedMs() int64 {
	if t.released.IsZero() {
		return 0
	}
	return time.Since(t.released).Milliseconds()
}

// mark notes for the log how long after the question a stage was reached.
func (t *turn) mark(stage string) { t.timings = append(t.timings, stage, t.elapsedMs()) }

// summary is what the log holds of a turn as it ends.
func (t *turn) summary() []any {
	fields := []any{"turnId", t.id, "provider", t.client.Provider, "durationMs", t.elapsedMs()}
	if t.audio != nil {
		fields = append(fields, "recordedMs", t.audioTime().HeardMs)
	}
	if t.notice != nil {
		fields = append(fields, "origin", t.notice.Origin)
	}
	return append(fields, t.timings...)
}

func (t *turn) audioTime() usage.AudioTime {
	return usage.AudioTime{HeardMs: t.samples * 1000 / api.InputRate, SpokenMs: t.spoken * 1000 / api.OutputRate}
}

func (t *turn) countAudio() {
	if audio := t.audioTime(); t.client.Sounded != nil && audio != (usage.AudioTime{}) {
		t.client.Sounded(cmp.Or(t.client.described.Model, t.client.Provider), audio)
	}
}
