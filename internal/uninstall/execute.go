package uninstall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/service"
)

// Execute stops our gateways and removes what the plan lists. While any of it is in use, it changes nothing.
// It returns the plan as it was carried out: a gateway takes its lease with it.
func (p Plan) Execute(ctx context.Context) (Plan, error) {
	running, err := p.idleGateways(ctx)
	if err != nil {
		return p, err
	}
	for _, dirs := range p.homes {
		if unit := service.For(dirs); unit.Installed() {
			if err := unit.Uninstall(ctx); err != nil {
				return p, err
			}
		}
	}
	for _, gateway := range running {
		if err := gateway.Stop(ctx, false); err != nil && !errors.Is(err, client.ErrNotRunning) {
			return p, err
		}
	}
	for _, item := range p.Removed {
		err = errors.Join(err, os.RemoveAll(item.Path))
		p.dropEmptyParents(item.Path)
	}
	p.Kept = Survey(p.homes[0]).Kept
	return p, err
}

// idleGateways finds those that are running, and fails if one is busy or a model is being pulled.
func (p Plan) idleGateways(ctx context.Context) (running []*client.Gateway, err error) {
	for _, store := range p.stores {
		if err := store.CheckIdle(); err != nil {
			return nil, err
		}
	}
	for _, dirs := range p.homes {
		if _, err := os.Stat(dirs.Run()); err != nil {
			continue // none has run here, and asking would make the directory
		}
		gateway := client.Private(dirs)
		switch health, err := gateway.Health(ctx); {
		case errors.Is(err, client.ErrNotRunning):
		case err != nil:
			return nil, err
		case health.Busy || health.VoiceClients.Connected > 0: // an older release tells only of its clients
			return nil, fmt.Errorf("the gateway of %s is in use, so nothing was removed: close its clients and let its tasks end, or run `%s`", dirs.Runtime, p.stopCommand(dirs))
		default:
			running = append(running, gateway)
		}
	}
	return running, nil
}

func (p Plan) stopCommand(dirs config.Dirs) string {
	if dirs == p.homes[0] {
		return "qwenaudio gateway stop"
	}
	return "qwenaudio gateway stop --assistant " + filepath.Base(dirs.Runtime)
}

// dropEmptyParents stays inside the directories that the user chose, and our own in the cache.
func (p Plan) dropEmptyParents(path string) {
	cache := filepath.Dir(config.DefaultModelDir(p.homes[0].Runtime))
	roots := []string{cache, p.homes[0].Runtime}
	for _, store := range p.stores {
		roots = append(roots, store.Dir())
	}
	for dir := filepath.Dir(path); dir == cache || slices.ContainsFunc(roots, func(root string) bool { return inside(root, dir) }); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}
