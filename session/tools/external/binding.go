package external

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external/toolfile"
)

// maxName is the longest name of a tool that OpenAI takes.
const maxName = 64

// A binding is an entry of a config file with its server, which is nil if the entry has a Problem.
type binding struct {
	entry  toolfile.Server
	server *server
}

// tools are the enabled ones that can be used. The problems are those of the others.
func (b binding) tools() (set tools.Set, problems []string) {
	offers, _ := b.server.state()
	if offers == nil {
		return nil, nil
	}
	for _, name := range b.entry.EnabledTools() {
		offer, err := find(offers, name)
		if err == nil && slices.ContainsFunc(set, func(t tools.Tool) bool { return t.Name == b.modelName(name) }) {
			err = fmt.Errorf("%s would have the same name as another tool, %s", name, b.modelName(name))
		}
		if err != nil {
			problems = append(problems, plain.Line(err.Error()))
		} else {
			set = append(set, b.tool(offer))
		}
	}
	return set, problems
}

func find(offers []Offer, name string) (Offer, error) {
	at := slices.IndexFunc(offers, func(o Offer) bool { return o.Name == name })
	switch {
	case at < 0:
		return Offer{}, fmt.Errorf("it offers no tool %q", name)
	case offers[at].Problem != "":
		return Offer{}, fmt.Errorf("%s cannot be used: %s", name, offers[at].Problem)
	}
	return offers[at], nil
}

func (b binding) problem() string {
	if b.server == nil {
		return plain.Line(b.entry.Problem.Error())
	}
	_, down := b.server.state()
	_, problems := b.tools()
	return cmp.Or(down, strings.Join(problems, "; "))
}

// modelName is the Node edition's, except that a long one ends in a digest.
func (b binding) modelName(tool string) string {
	name := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, string(b.entry.File.Kind)+"__"+b.entry.Name+"__"+tool)
	if len(name) > maxName {
		return name[:maxName-9] + "_" + digest(name)[:8]
	}
	return name
}

// asks pays no heed to what a server says of its own tools.
func (b binding) asks(offer Offer) bool { return offer.Writes || b.entry.Policy(offer.Name).Asks() }

func (b binding) tool(offer Offer) tools.Tool {
	policy := b.entry.Policy(offer.Name)
	timeout := time.Duration(policy.TimeoutMs) * time.Millisecond
	tool := tools.Tool{
		Name:        b.modelName(offer.Name),
		Description: cmp.Or(plain.Clip(policy.Description, maxDescription), offer.Description, offer.Name),
		Parameters:  offer.Schema,
		Outside:     true,
		// The server may have to be started first.
		Timeout:         b.entry.ConnectTimeout + timeout,
		MaxResultBytes:  policy.MaxResultBytes,
		MaxCallsPerTurn: policy.MaxCallsPerTurn,
		Show: func(call tools.Call) (subject, sentTo string) {
			if given, _ := parseArguments(call.Arguments); len(given) > 0 {
				subject = string(encode(given))
			}
			return subject, offer.SentTo
		},
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			given, err := parseArguments(call.Arguments)
			if err != nil {
				return nil, err
			}
			return b.server.call(ctx, offer.Name, given, limits{b.asks(offer), policy.MaxResultBytes, timeout})
		},
	}
	if b.asks(offer) {
		tool.Confirm = func(call tools.Call) *api.Authorization {
			given, err := parseArguments(call.Arguments)
			if err != nil {
				return nil // Run refuses these too
			}
			return &api.Authorization{Category: "tool", Subject: plain.Line(b.entry.Name + " " + offer.Name), Summary: given.shown()}
		}
	}
	return tool
}
