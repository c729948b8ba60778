package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/usage"
	"qwenaudio/memory"
	"qwenaudio/memory/recall"
	"qwenaudio/session/tools/recollect"
)

// A keeper is the gateway, which tells its clients of each change, or the files themselves when none of ours runs.
type keeper interface {
	Memory(context.Context) (api.Memory, error)
	EditMemory(context.Context, api.MemoryEdit) (api.MemoryChange, error)
	ChangeList(context.Context, api.ListRequest) (api.ListResult, error)
	MemoryChanges(context.Context) ([]api.MemoryChange, error)
	UndoMemory(ctx context.Context, id int) (api.MemoryChange, error)
	SeeMemory(context.Context) error
	EraseMemory(context.Context, api.MemoryEdit) (api.Erasure, error)
	ProposeTidying(ctx context.Context, document string) (api.Tidying, error)
	AcceptTidying(context.Context, api.Tidying) (api.MemoryChange, error)
	Search(context.Context, api.Search) (api.Recollections, error)
}

// A memoryRun is one run of a memory or notes command.
type memoryRun struct {
	keeper
	asJSON bool
	remote bool
}

// memoryCall says how a command is called and what it needs.
type memoryCall struct {
	least, most int // operands; most is -1 for any number
	usage       string
	// launch is for work that goes further with a gateway's models and tasks.
	launch bool
}

func (c memoryCall) action(flags *pflag.FlagSet, run func(context.Context, memoryRun, []string) error) action {
	f := newGatewayFlags(flags)
	return func(ctx context.Context, operands []string) error {
		if len(operands) < c.least || c.most >= 0 && len(operands) > c.most {
			return wrongCallf("give %s", c.usage)
		}
		settings, gateway, err := f.open()
		if err != nil {
			return err
		}
		r := memoryRun{keeper: gateway, asJSON: f.json, remote: !gateway.IsPrivate()}
		if r.remote {
			return run(ctx, r, operands)
		}
		if _, err = gateway.Health(ctx); err != nil && c.launch {
			err = gateway.Call(ctx, http.MethodGet, api.HealthPath, nil, nil) // fails while the Node edition holds the lease
		}
		if err != nil {
			r.keeper = openFiles(settings)
		}
		return run(ctx, r, operands)
	}
}

// memoryFiles are a keeper with no gateway.
type memoryFiles struct {
	store    *memory.Store
	settings *config.Config
}

func openFiles(settings *config.Config) memoryFiles {
	store := memory.NewStore(memory.NewHistory(settings.Dirs.Data, nil), settings.Values)
	if secrets, err := store.Migrate(); err != nil {
		complain("cannot take over frontend-memory.json: " + err.Error())
	} else if secrets > 0 {
		complain(fmt.Sprintf("%d of the entries of frontend-memory.json look like secrets, and stay only there", secrets))
	}
	return memoryFiles{store, settings}
}

func (f memoryFiles) Memory(context.Context) (api.Memory, error) { return f.store.Memory() }

func (f memoryFiles) EditMemory(_ context.Context, edit api.MemoryEdit) (api.MemoryChange, error) {
	return f.store.Edit(edit, memory.Origin{Author: api.ByUser})
}

func (f memoryFiles) ChangeList(_ context.Context, request api.ListRequest) (api.ListResult, error) {
	return f.store.ChangeList(request, memory.Origin{Author: api.ByUser})
}

func (f memoryFiles) MemoryChanges(context.Context) ([]api.MemoryChange, error) {
	return f.store.Changes()
}

func (f memoryFiles) UndoMemory(_ context.Context, id int) (api.MemoryChange, error) {
	return f.store.Undo(id)
}

func (f memoryFiles) SeeMemory(context.Context) error { return f.store.See() }

func (f memoryFiles) EraseMemory(ctx context.Context, edit api.MemoryEdit) (api.Erasure, error) {
	return recollect.Erase(ctx, f.store, recollect.NewIndex(f.settings.Dirs, nil), f.settings.Dirs.Conversations(), edit)
}

func (f memoryFiles) ProposeTidying(ctx context.Context, document string) (api.Tidying, error) {
	var model memory.Model
	if endpoint, ok := memory.Endpoint(f.settings.Values); ok {
		model = memory.ModelAt(endpoint, func(used llm.Usage) {
			call := usage.Call{At: time.Now().UTC(), Role: "tidying", Provider: "memory", Model: endpoint.Model, Tokens: usage.Tokens{Input: used.Input, Output: used.Output}}
			_ = usage.Record(f.settings.Dirs.Usage(), call) // counting never fails a call
		})
	}
	return f.store.ProposeTidying(ctx, document, model)
}

func (f memoryFiles) AcceptTidying(_ context.Context, tidying api.Tidying) (api.MemoryChange, error) {
	return f.store.AcceptTidying(tidying)
}

func (f memoryFiles) Search(ctx context.Context, search api.Search) (api.Recollections, error) {
	found, err := recollect.NewIndex(f.settings.Dirs, nil).Search(ctx, recall.Query{Search: search, Zone: time.Local})
	return found.Recollections, err
}
