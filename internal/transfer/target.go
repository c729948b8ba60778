package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/textfile"
	"qwenaudio/memory"
)

// A Target is where an import writes.
type Target struct {
	Dirs   config.Dirs
	Values config.Values
	Memory Memory
}

// Memory is the memory service, whose history can undo what is imported.
type Memory interface {
	// AcceptTidying replaces a whole document.
	AcceptTidying(context.Context, api.Tidying) (api.MemoryChange, error)
	ChangeList(context.Context, api.ListRequest) (api.ListResult, error)
}

// writeText keeps the file's encoding and line ends.
func writeText(path, text string) error {
	return textfile.Update(path, func(before string) (string, error) {
		return strings.ReplaceAll(text, "\n", textfile.LineEnd(before)), nil
	})
}

func storeOf(dirs config.Dirs, values config.Values) *memory.Store {
	return memory.NewStore(memory.NewHistory(dirs.Data, nil), values)
}

type scratchMemory struct{ store *memory.Store }

func (m scratchMemory) AcceptTidying(_ context.Context, tidying api.Tidying) (api.MemoryChange, error) {
	return m.store.AcceptTidying(tidying)
}

func (m scratchMemory) ChangeList(_ context.Context, request api.ListRequest) (api.ListResult, error) {
	return m.store.ChangeList(request, memory.Origin{Author: api.ByUser})
}

// rehearse applies the plan to private copies of the files, so that each file's own writer judges the merge.
func (p Plan) rehearse(ctx context.Context, settings *config.Config) error {
	dir, err := os.MkdirTemp("", "qwenaudio-import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch := Target{Dirs: config.Dirs{Runtime: dir, Data: dir}, Values: maps.Clone(settings.Values)}
	originals := map[string]string{scratch.Dirs.File(): settings.Dirs.File(), scratch.Dirs.Heartbeat(): settings.Dirs.Heartbeat()}
	for _, setting := range []*config.Setting{config.AssistantPath, config.UserPath, config.MemoryPath, config.NotesPath, config.MCPConfig, config.OpenAPIConfig} {
		original := cmp.Or(settings.Values.Get(setting), settings.Dirs.Lists(settings.Values)) // the one with no default
		scratch.Values[setting.Name] = filepath.Join(dir, setting.Name, filepath.Base(original))
		originals[scratch.Values[setting.Name]] = original
	}
	var realNames []string
	for copied, original := range originals {
		if realNames = append(realNames, copied, original); err == nil {
			err = copyFile(original, copied)
		}
	}
	if scratch.Memory = (scratchMemory{storeOf(scratch.Dirs, scratch.Values)}); err == nil {
		err = p.Apply(ctx, scratch)
	}
	if err != nil {
		return errors.New(strings.NewReplacer(realNames...).Replace(err.Error()))
	}
	for copied, original := range originals {
		was, _ := os.Stat(original)
		if now, err := os.Stat(copied); err == nil && now.Size() > textfile.MaxBytes && (was == nil || was.Size() <= textfile.MaxBytes) {
			return fmt.Errorf("%s would pass its limit of 1 MiB", original)
		}
	}
	return nil
}

// copyFile keeps the mode, so that a read-only file is refused in the rehearsal too. One that cannot be read is reported by the item that needs it.
func copyFile(from, to string) error {
	info, missing := os.Stat(from)
	content, unreadable := safefile.Read(from, 4*maxBytes)
	if missing != nil || unreadable != nil {
		return nil
	}
	if err := safefile.Create(to, content); err != nil {
		return err
	}
	return os.Chmod(to, info.Mode().Perm())
}
