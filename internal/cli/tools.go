package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
	"qwenaudio/session/tools/external"
	"qwenaudio/session/tools/external/toolfile"
)

func toolCommands() []command {
	return []command{
		{"tools list", "[SERVER [TOOL]]", "Show what your MCP servers and APIs offer, and what is on", toolsListCommand},
		{"tools add", "SERVER [URL | -- COMMAND…]", "Add an MCP server, or with --openapi an API", toolsAddCommand},
		{"tools enable", "SERVER [TOOL…]", "Let the voice use tools", toolsEnableCommand},
		{"tools disable", "SERVER [TOOL…]", "Turn tools off, or a whole server", toolsDisableCommand},
		{"tools rm", "SERVER", "Remove a server or an API", toolsRemoveCommand},
		{"tools call", "SERVER TOOL [JSON|-]", "Call a tool for a test, without being asked", toolsCallCommand},
	}
}

// A toolbox is the user's tool servers, which these commands reach with no gateway.
type toolbox struct {
	pool  *external.Pool
	world external.World
}

func withToolbox(run func(ctx context.Context, box toolbox, operands []string) error) action {
	return func(ctx context.Context, operands []string) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		pool := external.NewPool(settings.Dirs, newLog("cli", settings.Values, nil))
		defer pool.Close()
		return run(ctx, toolbox{pool, external.World{Settings: settings.Values, Environment: settings.Environment}}, operands)
	}
}

// named finds the servers called NAME, mcp:NAME or openapi:NAME. The error is that of a file that cannot be read.
func (b toolbox) named(name string) (found []toolfile.Server, unreadable error) {
	for _, file := range toolfile.Files(b.world.Settings) {
		servers, err := file.Read()
		unreadable = cmp.Or(unreadable, err)
		for _, server := range servers {
			if name == server.Name || name == string(file.Kind)+":"+server.Name {
				found = append(found, server)
			}
		}
	}
	return found, unreadable
}

// server is the one that the first operand names.
func (b toolbox) server(operands []string) (toolfile.Server, error) {
	if len(operands) == 0 {
		return toolfile.Server{}, wrongCallf("name the server")
	}
	switch found, err := b.named(operands[0]); len(found) {
	case 0:
		return toolfile.Server{}, cmp.Or(err, fmt.Errorf("there is no server %q: `qwenaudio tools` lists them", operands[0]))
	case 1:
		return found[0], nil
	}
	return toolfile.Server{}, wrongCallf("both files have %[1]q: say mcp:%[1]s or openapi:%[1]s", operands[0])
}

// offers connects to a server, and finds each of the tools there.
func (b toolbox) offers(ctx context.Context, server toolfile.Server, tools ...string) (external.Probe, []external.Offer, error) {
	probe, err := b.pool.Open(ctx, server, b.world)
	if err != nil {
		return probe, nil, fmt.Errorf("%s: %w", server.Name, err)
	}
	offers := make([]external.Offer, len(tools))
	for i, tool := range tools {
		if offers[i], err = probe.Find(tool); err != nil {
			return probe, nil, fmt.Errorf("%s: %w (see `qwenaudio tools list %[1]s`)", server.Name, err)
		}
	}
	return probe, offers, nil
}

func toolsCallCommand(flags *pflag.FlagSet) action {
	flags.Bool("json", false, "print JSON, as it always does")
	return withToolbox(func(ctx context.Context, box toolbox, operands []string) error {
		if len(operands) < 2 || len(operands) > 3 {
			return wrongCallf(`give a server, a tool and its arguments as one JSON object, as in '{"path":"notes.txt"}'`)
		}
		server, err := box.server(operands)
		if err != nil {
			return err
		}
		arguments := strings.Join(operands[2:], "")
		if arguments == "-" {
			content, err := io.ReadAll(io.LimitReader(os.Stdin, textfile.MaxBytes+1))
			if err != nil {
				return err
			}
			if len(content) > textfile.MaxBytes {
				return errors.New("the arguments are over the limit of 1 MiB")
			}
			arguments = plain.Decode(content)
		}
		probe, offers, err := box.offers(ctx, server, operands[1])
		if err != nil {
			return err
		}
		result := probe.Call(ctx, offers[0], arguments)
		if err := printJSON(json.RawMessage(result.JSON)); err != nil || result.Problem == "" {
			return err
		}
		return errors.New(result.Problem)
	})
}
