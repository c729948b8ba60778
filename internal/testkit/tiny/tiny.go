// Package tiny gives tests the real models of the set `tiny`.
package tiny

import (
	"cmp"
	"os"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/models"
)

var (
	// Read before any test can point HOME or the settings at a scratch directory.
	dir = cmp.Or(os.Getenv(config.ModelDir.Name), config.DefaultModelDir(os.TempDir()))
	hub = os.Getenv("HF_ENDPOINT")
)

// Kit returns the set, pulling it into the shared model directory if it is absent.
func Kit(tb testing.TB) models.Kit {
	tb.Helper()
	store, choice := models.Open(models.Options{Dir: dir, HubEndpoint: hub}), models.Choice{Set: "tiny"}
	if kit, err := store.Resolve(choice); err == nil && kit.Speech.Embedder != "" {
		return kit
	}
	result, err := store.Pull(tb.Context(), choice, models.PullOptions{Aside: true})
	if err != nil {
		tb.Fatalf("pull tiny into %s: %v", dir, err)
	}
	return result.Kit
}

// Dir returns a model directory that holds the set.
func Dir(tb testing.TB) string {
	tb.Helper()
	Kit(tb)
	return dir
}
