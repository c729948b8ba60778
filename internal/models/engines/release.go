package engines

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/models/download"
	"qwenaudio/internal/transport"
)

type asset struct {
	Name   string `json:"name"`
	URL    string `json:"browser_download_url"`
	Size   int64  `json:"size"`
	Digest string `json:"digest"` // GitHub has none for uploads from before mid-2025
}

// release unpacks archives of a GitHub release over each other.
func release(repository, tag string, size int64, names ...string) route {
	return route{name: "release " + tag + " of " + repository, size: size, fetch: func(ctx context.Context, a attempt) error {
		a.Meter.Expect(size)
		var published struct {
			Assets []asset `json:"assets"`
		}
		if _, err := download.JSON(ctx, transport.Client(), a.releases+"/repos/"+repository+"/releases/tags/"+tag, &published); err != nil {
			return err
		}
		assets := slices.DeleteFunc(published.Assets, func(found asset) bool { return !slices.Contains(names, found.Name) })
		if len(assets) != len(names) {
			return fmt.Errorf("it has no %s", strings.Join(names, " or no "))
		}
		var total int64
		for _, found := range assets {
			total += found.Size
		}
		a.Meter.Expect(total)
		for _, found := range assets {
			file := download.File{URL: found.URL, Size: found.Size, SHA256: strings.TrimPrefix(found.Digest, "sha256:")}
			if err := download.Fetch(ctx, transport.Client(), file, filepath.Join(a.Work, found.Name), a.Meter); err != nil {
				return err
			}
		}
		for _, name := range names {
			if err := unpack(ctx, filepath.Join(a.Work, name), a.out); err != nil {
				return fmt.Errorf("unpack %s: %w", name, err)
			}
		}
		return nil
	}}
}
