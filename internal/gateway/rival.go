package gateway

import (
	"context"
	"path/filepath"

	"qwenaudio/config"
)

// Rival is the pid of another program's gateway that holds the runtime directory, or 0.
func Rival(ctx context.Context, dirs config.Dirs) int {
	if other := (&lease{path: filepath.Join(dirs.Runtime, "gateway.lock")}).read(); other.live(ctx) {
		return other.PID
	}
	return 0
}
