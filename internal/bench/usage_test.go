//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"qwenaudio/internal/usage"
)

// BenchmarkUsageOfAYear sums a thousand calls a day.
func BenchmarkUsageOfAYear(b *testing.B) {
	var lines bytes.Buffer
	for i := range 365_000 {
		at := time.Now().Add(time.Duration(i-365_000) * (24 * time.Hour / 1000)).UTC().Format(time.RFC3339Nano)
		fmt.Fprintf(&lines, `{"at":%q,"role":"voice","provider":"dashscope","model":"qwen-audio-3.0-realtime-plus","inputTokens":%d,"outputTokens":90,"inputAudioTokens":60}`+"\n", at, i%4000)
	}
	path := filepath.Join(b.TempDir(), "usage.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if totals, err := usage.Totals(path); err != nil || len(totals) < 365 {
			b.Fatal(len(totals), err)
		}
	}
}
