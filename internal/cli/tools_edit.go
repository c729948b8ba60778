package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools/external"
	"qwenaudio/session/tools/external/toolfile"
)

// firstStart allows for a command such as npx, which downloads the server when it first runs.
const firstStart = 2 * time.Minute

type addFlags struct {
	document, baseURL, dir string
	headers, env           []string
}

func toolsAddCommand(flags *pflag.FlagSet) action {
	var given addFlags
	flags.StringVar(&given.document, "openapi", "", "add the API that the OpenAPI 3 document `FILE` describes")
	flags.StringVar(&given.baseURL, "base-url", "", "reach that API at `URL`, whatever its document says")
	flags.StringArrayVar(&given.headers, "header", nil, "send `'NAME: VALUE'`, as in 'Authorization: Bearer ${TOKEN}'")
	flags.StringArrayVar(&given.env, "env", nil, "give the command `'NAME=VALUE'`, as in 'TOKEN=${TOKEN}'")
	flags.StringVar(&given.dir, "cwd", "", "run the command in `DIR`")
	asJSON := flags.Bool("json", false, "print JSON")
	return withToolbox(func(ctx context.Context, box toolbox, operands []string) error {
		if len(operands) == 0 {
			return wrongCallf("give the server a name")
		}
		name := operands[0]
		endpoint, err := given.endpoint(operands[1:])
		if err := cmp.Or(toolfile.CheckName(name), err); err != nil {
			return wrongCall{err}
		}
		if taken, _ := box.named(name); len(taken) > 0 {
			return fmt.Errorf("%s already has %q: choose another name, or first run `qwenaudio tools rm %[2]s`", taken[0].File.Path, name)
		}
		file := toolfile.File{Kind: toolfile.MCP, Path: box.world.Settings.Get(config.MCPConfig)}
		if endpoint.Document != "" {
			file = toolfile.File{Kind: toolfile.OpenAPI, Path: box.world.Settings.Get(config.OpenAPIConfig)}
		}
		draft := file.Draft(name, endpoint)
		draft.ConnectTimeout = firstStart
		listing := box.list(ctx, draft)
		if listing.Problem != "" {
			return fmt.Errorf("%s was not added: %s", name, listing.Problem)
		}
		if err := file.Add(name, endpoint); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(listing)
		}
		listing.print(len(listing.Tools) <= briefListing)
		lang.Printf("\nAdded to %s. Turn tools on with `qwenaudio tools enable %s TOOL…`.\n", file.Path, name)
		return nil
	})
}

// endpoint reads a URL, a command or neither, with the flags that go with it.
func (f addFlags) endpoint(words []string) (e toolfile.Endpoint, err error) {
	isURL := len(words) == 1 && strings.Contains(words[0], "://")
	isCommand := len(words) > 0 && !isURL
	switch {
	case (f.document == "") == (len(words) == 0):
		return e, errors.New("give one of these: a URL, a command after --, or --openapi FILE")
	case isCommand && len(f.headers) > 0, !isCommand && (len(f.env) > 0 || f.dir != ""), f.document == "" && f.baseURL != "":
		return e, errors.New("--env and --cwd go with a command, --header with a URL or an API, and --base-url with an API")
	case strings.Contains(f.document, "://"):
		return e, errors.New("--openapi takes a file: download the document first")
	case isURL:
		e.URL = words[0]
	case isCommand:
		e.Command, e.Args = words[0], words[1:]
		if f.dir != "" || slices.ContainsFunc(words, isRelativePath) { // such a path must go on meaning what it does here
			e.Dir, err = filepath.Abs(f.dir)
		}
	default:
		e.BaseURL = f.baseURL
		e.Document, err = filepath.Abs(f.document)
	}
	var badHeader, badEnv error
	e.Headers, badHeader = splitEach(f.headers, ":", "--header")
	e.Env, badEnv = splitEach(f.env, "=", "--env")
	return e, cmp.Or(err, badHeader, badEnv)
}

func isRelativePath(word string) bool {
	if _, value, ok := strings.Cut(word, "="); ok {
		word = value
	}
	_, err := os.Stat(word)
	return err == nil && !filepath.IsAbs(word)
}

func splitEach(pairs []string, separator, flag string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || name == "" {
			return nil, fmt.Errorf("%s takes NAME%sVALUE", flag, separator)
		}
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return values, nil
}

// A toolEdit is what a command did to a server, or to some of its tools.
type toolEdit struct {
	Server string   `json:"server"`
	Tools  []string `json:"tools,omitempty"`
	State  string   `json:"state"`
	File   string   `json:"file"`
}

// toolEditCommand runs an edit, which returns the state that it left things in.
func toolEditCommand(flags *pflag.FlagSet, edit func(context.Context, toolbox, toolfile.Server, []string) (string, error)) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return withToolbox(func(ctx context.Context, box toolbox, operands []string) error {
		server, err := box.server(operands)
		if err != nil {
			return err
		}
		done := toolEdit{Server: server.Name, Tools: operands[1:], File: server.File.Path}
		if done.State, err = edit(ctx, box, server, done.Tools); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(done)
		}
		fmt.Println(plain.Line(strings.Join(operands, " ") + ": " + lang.Text(done.State)))
		return nil
	})
}

func toolsEnableCommand(flags *pflag.FlagSet) action {
	readOnly := flags.Bool("read-only", false, "say that these tools change nothing, so that they run without asking")
	return toolEditCommand(flags, func(ctx context.Context, box toolbox, server toolfile.Server, tools []string) (string, error) {
		if len(tools) == 0 && (*readOnly || server.Enabled && len(server.EnabledTools()) == 0) {
			return "", wrongCallf("name the tools: `qwenaudio tools list %s` shows them", server.Name)
		}
		if len(tools) == 0 {
			return "on", server.Switch(true)
		}
		_, offers, err := box.offers(ctx, server, tools...)
		if err != nil {
			return "", err
		}
		for _, offer := range offers {
			if *readOnly && offer.Writes {
				return "", fmt.Errorf("%s cannot be read-only: only GET and HEAD operations can", offer.Name)
			}
		}
		return toolState(external.Listing{Enabled: true, Asks: !*readOnly}), server.Enable(tools, *readOnly)
	})
}

func toolsDisableCommand(flags *pflag.FlagSet) action {
	return toolEditCommand(flags, func(_ context.Context, _ toolbox, server toolfile.Server, tools []string) (string, error) {
		if len(tools) == 0 {
			return "off", server.Switch(false)
		}
		for _, tool := range tools {
			if _, listed := server.Tools[tool]; !listed {
				return "", fmt.Errorf("%s has no tool %q that is on", server.Name, tool)
			}
		}
		return "off", server.Disable(tools)
	})
}

func toolsRemoveCommand(flags *pflag.FlagSet) action {
	return toolEditCommand(flags, func(_ context.Context, _ toolbox, server toolfile.Server, tools []string) (string, error) {
		if len(tools) > 0 {
			return "", wrongCallf("name one server; `qwenaudio tools disable` turns a tool off")
		}
		return "removed", server.Remove()
	})
}
