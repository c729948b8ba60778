package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools/external"
	"qwenaudio/session/tools/external/toolfile"
	"qwenaudio/tui/theme"
)

const (
	// briefListing is how many tools a server may have for the list of all servers to show those that are off.
	briefListing = 30
	// widestName keeps one long name from pushing every row aside.
	widestName = 32
)

// A serverListing says nothing of the server's address or command, which may hold a key.
type serverListing struct {
	Name    string             `json:"name"`
	Kind    toolfile.Kind      `json:"kind"`
	File    string             `json:"file"`
	Enabled bool               `json:"enabled"`
	Problem string             `json:"problem,omitempty"`
	Tools   []external.Listing `json:"tools"`
}

func toolsListCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON, with each tool's schema")
	return withToolbox(func(ctx context.Context, box toolbox, operands []string) error {
		var listings []serverListing
		switch server, err := box.server(operands); {
		case len(operands) > 2:
			return wrongCallf("name at most one server and one tool")
		case len(operands) == 0:
			listings = box.listAll(ctx)
		case err != nil:
			return err
		case len(operands) == 2:
			return box.describe(ctx, server, operands[1], *asJSON)
		default:
			listings = []serverListing{box.list(ctx, server)}
		}
		if err := cmp.Or(ctx.Err(), printListings(listings, len(operands) == 1, *asJSON)); err != nil {
			return err
		}
		if slices.ContainsFunc(listings, func(l serverListing) bool { return l.Problem != "" }) {
			return errReported
		}
		return nil
	})
}

// listAll asks the servers side by side.
func (b toolbox) listAll(ctx context.Context) []serverListing {
	var servers []toolfile.Server
	for _, file := range toolfile.Files(b.world.Settings) {
		found, err := file.Read()
		if servers = append(servers, found...); err != nil {
			servers = append(servers, toolfile.Server{File: file, Name: filepath.Base(file.Path), Problem: err})
		}
	}
	listings := make([]serverListing, len(servers))
	var asking sync.WaitGroup
	for i, server := range servers {
		asking.Go(func() { listings[i] = b.list(ctx, server) })
	}
	asking.Wait()
	return listings
}

// list does not start a server that is off.
func (b toolbox) list(ctx context.Context, server toolfile.Server) serverListing {
	listing := serverListing{Name: server.Name, Kind: server.File.Kind, File: server.File.Path, Enabled: server.Enabled, Tools: []external.Listing{}}
	if !server.Enabled && server.Problem == nil {
		return listing
	}
	if probe, err := b.pool.Open(ctx, server, b.world); err != nil {
		listing.Problem = err.Error()
	} else {
		listing.Tools, listing.Problem = probe.List(), probe.Problem()
	}
	return listing
}

func printListings(listings []serverListing, whole, asJSON bool) error {
	if asJSON {
		return printJSON(listings)
	}
	if len(listings) == 0 {
		lang.Printf(`No MCP server or API has been added. Add one in any of these ways:
  qwenaudio tools add NAME -- COMMAND ARGUMENTS…
  qwenaudio tools add NAME https://example.com/mcp
  qwenaudio tools add NAME --openapi FILE
`)
	}
	for i, listing := range listings {
		if i > 0 {
			fmt.Println()
		}
		listing.print(whole || len(listing.Tools) <= briefListing)
	}
	return nil
}

func (l serverListing) print(whole bool) {
	shown := slices.DeleteFunc(slices.Clone(l.Tools), func(tool external.Listing) bool { return !tool.Enabled })
	on := len(shown)
	if whole {
		shown = l.Tools
	}
	state := lang.Sprintf("%d of %d tools on", on, len(l.Tools))
	switch {
	case l.Problem != "" && len(l.Tools) == 0:
		state = lang.Text(l.Problem)
	case l.Problem != "":
		state += "; " + lang.Text(l.Problem)
	case !l.Enabled:
		state = lang.Sprintf("off; `qwenaudio tools enable %s` turns it on", l.Name)
	case !whole:
		state += lang.Sprintf("; `qwenaudio tools list %s` shows them all", l.Name)
	}
	fmt.Println(plain.Line(fmt.Sprintf("%s (%s): %s", l.Name, l.Kind, state)))
	width := 0
	for _, tool := range shown {
		width = max(width, min(len(tool.Name), widestName))
	}
	for _, tool := range shown {
		about, _, _ := strings.Cut(cmp.Or(lang.Text(tool.Problem), tool.Description), "\n")
		fmt.Printf("  %-*s  %s  %s\n", width, plain.Line(tool.Name), theme.Pad(lang.Text(toolState(tool)), 14), plain.Clip(plain.Line(about), 60))
	}
}

func toolState(tool external.Listing) string {
	switch {
	case tool.Problem != "":
		return "unusable"
	case !tool.Enabled:
		return "off"
	case tool.Asks:
		return "on, asks first"
	}
	return "on, read-only"
}

// describe shows one tool whole, for someone who is about to call or enable it.
func (b toolbox) describe(ctx context.Context, server toolfile.Server, name string, asJSON bool) error {
	probe, _, err := b.offers(ctx, server, name)
	if err != nil {
		return err
	}
	all := probe.List()
	tool := all[slices.IndexFunc(all, func(l external.Listing) bool { return l.Name == name })]
	if asJSON {
		return printJSON(tool)
	}
	var schema bytes.Buffer
	_ = json.Indent(&schema, tool.Schema, "", "  ") // it was checked
	fmt.Println(plain.Text(fmt.Sprintf("%s: %s\n\n%s\n\n%s", tool.Name, lang.Text(toolState(tool)), tool.Description, &schema)))
	return nil
}
