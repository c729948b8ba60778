package backend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
)

// offers are the settings of a session, as its agent advertises them.
type offers struct {
	options []acp.SessionConfigOption
	modes   *acp.SessionModeState // the older way to offer modes
}

// configure sets the session's mode and model. Any gap is an error: a task must not run on other terms than those shown.
func (s *Session) configure(ctx context.Context, held *offers) error {
	a := s.agent
	mode := a.switches().Mode
	if a.Backend != openClaw { // whose role is in the session's key
		mode = cmp.Or(mode, a.role)
	}
	if mode != "" {
		if err := s.setMode(ctx, held, mode); err != nil {
			return unless(ctx, err, "%s cannot be put in its mode %q", a.Label, mode)
		}
	}
	if a.Model != "" && !a.Provisioned {
		if err := s.setOption(ctx, held, acp.SessionConfigOptionCategoryModel, a.Model); err != nil {
			return unless(ctx, err, "%s cannot use the model %q of %s or its profile", a.Label, a.Model, config.BackendModel.Name)
		}
	}
	return nil
}

// unless says what a refusal prevented. An error that has nothing to do with the setting stays as it is.
func unless(ctx context.Context, err error, format string, args ...any) error {
	if ctx.Err() != nil || codeOf(err) != codeRefused {
		return err
	}
	return failf(codeConfig, "%s: %v", fmt.Sprintf(format, args...), err)
}

func (s *Session) setMode(ctx context.Context, held *offers, mode string) error {
	if held.modes == nil || optionOf(held.options, acp.SessionConfigOptionCategoryMode) != nil {
		return s.setOption(ctx, held, acp.SessionConfigOptionCategoryMode, mode)
	}
	var offered []string
	for _, available := range held.modes.AvailableModes {
		offered = append(offered, string(available.Id))
	}
	if err := among(offered, mode); err != nil {
		return err
	}
	_, err := ask[acp.SetSessionModeResponse](ctx, s.process, acp.AgentMethodSessionSetMode,
		acp.SetSessionModeRequest{SessionId: acp.SessionId(s.id), ModeId: acp.SessionModeId(mode)})
	return err
}

// setOption sets the exact value, and believes only a reply that shows it in effect.
func (s *Session) setOption(ctx context.Context, held *offers, category acp.SessionConfigOptionCategory, value string) error {
	option := optionOf(held.options, category)
	if option == nil {
		return failf(codeRefused, "it offers no choice of %s", category)
	}
	if err := among(valuesOf(option), value); err != nil {
		return err
	}
	reply, err := ask[acp.SetSessionConfigOptionResponse](ctx, s.process, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
		ValueId: &acp.SetSessionConfigOptionValueId{SessionId: acp.SessionId(s.id), ConfigId: option.Id, Value: acp.SessionConfigValueId(value)},
	})
	if err != nil {
		return err
	}
	if now := optionOf(reply.ConfigOptions, category); now == nil || string(now.CurrentValue) != value {
		return failf(codeRefused, "it did not confirm the change")
	}
	held.options = reply.ConfigOptions
	return nil
}

func among(offered []string, value string) error {
	if slices.Contains(offered, value) {
		return nil
	}
	return failf(codeRefused, "it offers %s", cmp.Or(plain.Clip(plain.Line(strings.Join(offered, ", ")), maxQuoteRunes), "none"))
}

func optionOf(options []acp.SessionConfigOption, category acp.SessionConfigOptionCategory) *acp.SessionConfigOptionSelect {
	for _, option := range options {
		if choice := option.Select; choice != nil && choice.Category != nil && *choice.Category == category {
			return choice
		}
	}
	return nil
}

func valuesOf(option *acp.SessionConfigOptionSelect) (values []string) {
	var choices []acp.SessionConfigSelectOption
	if flat := option.Options.Ungrouped; flat != nil {
		choices = *flat
	}
	if groups := option.Options.Grouped; groups != nil {
		for _, group := range *groups {
			choices = append(choices, group.Options...)
		}
	}
	for _, choice := range choices {
		values = append(values, string(choice.Value))
	}
	return values
}
