package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/models/download"
	"qwenaudio/internal/models/hub"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/transport"
)

// libraryPatience is how long Ollama's library has to answer when the hub has a copy.
const libraryPatience = 6 * time.Second

// jobFor asks a model's source what there is to fetch.
func (p *pull) jobFor(ctx context.Context, m model) (job, error) {
	switch {
	case m.local():
		return p.folderJob(m)
	case !inLibrary(m.Source):
		return p.hubJob(ctx, m)
	case m.HubCopy == "":
		return p.libraryJob(ctx, m)
	}
	copied := m
	copied.Source = m.HubCopy
	if p.Mirror || p.hubEndpoint != "" { // whoever needs another hub is unlikely to reach the library
		return p.hubJob(ctx, copied)
	}
	brief, cancel := context.WithTimeoutCause(ctx, libraryPatience, fmt.Errorf("the Ollama library %w: it does not answer", ErrUnreachable))
	defer cancel()
	j, libraryErr := p.libraryJob(brief, m)
	if libraryErr == nil {
		return j, nil
	}
	j, err := p.hubJob(ctx, copied)
	if err != nil {
		return job{}, fmt.Errorf("%w; and as for its copy, %w", libraryErr, err)
	}
	return j, nil
}

func (m model) receipt() receipt {
	return receipt{Name: m.Name, Kind: m.Kind, Source: m.Source, Licence: m.Licence, Size: m.Size}
}

func (p *pull) hubJob(ctx context.Context, m model) (job, error) {
	client, err := p.hub()
	if err != nil {
		return job{}, err
	}
	ref, err := hub.ParseRef(m.Source)
	if err != nil {
		return job{}, err
	}
	ref.Revision = cmp.Or(m.Revision, ref.Revision)
	snapshot, err := client.List(ctx, ref)
	if err != nil {
		return job{}, err
	}
	picked, err := listing(slices.Sorted(maps.Keys(snapshot.Files))).pick(m.Kind, snapshot.Target, append(snapshot.Tags, m.Name)...)
	if err != nil {
		return job{}, err
	}
	sizes := map[string]int64{}
	m.Kind, m.Licence, m.Size = picked.kind, cmp.Or(m.Licence, snapshot.Licence), 0
	for _, name := range picked.files {
		sizes[name] = snapshot.Files[name].Size
		m.Size += sizes[name]
	}
	slices.SortStableFunc(picked.files, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	staging := filepath.Join(p.downloads(), m.slug(), snapshot.Commit)
	return job{part: m.part(), run: func(ctx context.Context) error {
		p.meter.step(Downloading, m.part().Name, m.Size)
		for _, name := range picked.files {
			if err := client.Fetch(ctx, snapshot.Files[name], filepath.Join(staging, name), p.meter); err != nil {
				return err
			}
		}
		r := m.receipt()
		var err error
		if m.Kind == LLM {
			err = p.importLLM(ctx, m, r, staging, picked.files)
		} else {
			r.Files, r.Entry = sizes, picked.entry
			err = moveIntoPlace(r, staging, p.folder(m))
		}
		if err != nil {
			return err
		}
		return os.RemoveAll(filepath.Dir(staging))
	}}, nil
}

func moveIntoPlace(r receipt, staging, folder string) error {
	if err := errors.Join(r.write(staging), os.RemoveAll(folder), os.MkdirAll(filepath.Dir(folder), safefile.DirMode)); err != nil {
		return err
	}
	return os.Rename(staging, folder)
}

// folderJob imports an LLM from the user's files.
func (p *pull) folderJob(m model) (job, error) {
	dir, picked, err := pickLocal(m)
	if err != nil {
		return job{}, err
	}
	r := m.receipt()
	r.Imported = map[string]time.Time{}
	for _, name := range picked.files {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			return job{}, err
		}
		r.Imported[path], r.Size = info.ModTime(), r.Size+info.Size()
	}
	return job{part: m.part(), run: func(ctx context.Context) error { return p.importLLM(ctx, m, r, dir, picked.files) }}, nil
}

func (p *pull) libraryJob(ctx context.Context, m model) (job, error) {
	name, err := ollama.ParseName(m.Source, p.library)
	if err != nil {
		return job{}, err
	}
	var manifest ollama.Manifest
	_, err = download.JSON(ctx, transport.Client(), name.ManifestURL(), &manifest)
	if refusal, ok := errors.AsType[*download.Refusal](err); ok && refusal.Status == http.StatusNotFound {
		return job{}, fmt.Errorf("it is not in `qwenaudio models list`, and %s has no such Ollama model", refusal.Host)
	}
	if err != nil {
		return job{}, err
	}
	if len(manifest.Layers) == 0 {
		return job{}, errors.New("it has no weights to download, so it cannot run on this machine")
	}
	m.Size = manifest.Size()
	if m.Licence == "" {
		m.Licence = licenceTitle(ctx, name, manifest)
	}
	return job{part: m.part(), run: func(ctx context.Context) error {
		p.meter.step(Downloading, m.part().Name, m.Size)
		server, err := p.ollama(ctx)
		if err != nil {
			return err
		}
		// Ollama takes any blob with the right name for whole.
		if err := p.llms().Prune(); err != nil {
			return err
		}
		if err := server.Pull(ctx, name, p.meter.Found, p.meter.Received); err != nil {
			return err
		}
		r := m.receipt()
		r.Model = name.String()
		return r.write(p.folder(m))
	}}, nil
}

// licenceTitle is the first line of an Ollama model's licence, if it comes with one.
func licenceTitle(ctx context.Context, name ollama.Name, manifest ollama.Manifest) string {
	at := slices.IndexFunc(manifest.Layers, func(l ollama.Layer) bool { return l.MediaType == "application/vnd.ollama.image.license" })
	if at < 0 {
		return ""
	}
	text, _, _ := download.Small(ctx, transport.Client(), name.BlobURL(manifest.Layers[at]))
	title, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	return fmt.Sprintf("%.60s", plain.Line(title))
}
