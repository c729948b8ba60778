package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
)

// How a gateway runs.
const (
	onDemand     = "on_demand"
	inForeground = "foreground"
	asService    = "service"
)

// A gatewayState is its health, if it runs, and its service.
type gatewayState struct {
	Running bool   `json:"running"`
	How     string `json:"how,omitempty"`
	*api.Health
	Service serviceState `json:"service,omitzero"`
}

type serviceState struct {
	File    string `json:"file"`
	PID     int    `json:"pid"`
	Failure string `json:"failure,omitempty"`
}

func (s steward) state(ctx context.Context) (state gatewayState, err error) {
	health, err := s.gateway.Health(ctx)
	if s.service.Installed() {
		state.Service = serviceState{s.service.Path, s.service.PID(ctx), s.service.Failure()}
	}
	switch {
	case errors.Is(err, client.ErrNotRunning):
		return state, nil
	case err != nil:
		return state, err
	case health.OnDemand:
		state.How = onDemand
	case health.PID == state.Service.PID:
		state.How = asService
	default:
		state.How = inForeground
	}
	state.Running, state.Health = true, &health
	return state, nil
}

func gatewayStatusCommand(flags *pflag.FlagSet) action {
	return stewardCommand(flags, func(s steward, ctx context.Context) error {
		state, err := s.state(ctx)
		switch {
		case err != nil:
		case s.asJSON:
			err = printJSON(state)
		default:
			fmt.Println(lang.Text(state.headline()))
			err = printTable(os.Stdout, append(state.gatewayRows(), state.serviceRows()...))
		}
		if err == nil && !state.Running {
			return errReported
		}
		return err
	})
}

func (s gatewayState) headline() string {
	switch s.How {
	case onDemand:
		return "The gateway is running on demand."
	case inForeground:
		return "The gateway is running in the foreground."
	case asService:
		return "The gateway is running as a service."
	}
	return "The gateway is not running."
}

func (s gatewayState) gatewayRows() [][]string {
	if !s.Running {
		return nil
	}
	models := "not loaded"
	if s.ModelsLoaded {
		models = "loaded"
	}
	rows := [][]string{
		{"pid", fmt.Sprint(s.PID)},
		{lang.Text("version"), s.Build.Version},
		{lang.Text("since"), s.StartedAt.Local().Format(time.DateTime)},
		{lang.Text("address"), cmp.Or(s.Origin, lang.Text("private socket only"))},
		{lang.Text("clients"), fmt.Sprint(s.VoiceClients.Connected)},
		{lang.Text("models"), lang.Text(models)},
	}
	for _, channel := range s.Channels {
		rows = append(rows, []string{channel.Name, lang.Text(cmp.Or(channel.Problem, channel.State))})
	}
	return rows
}

func (s gatewayState) serviceRows() [][]string {
	var how string
	switch {
	case s.Service.File == "":
		return nil
	case s.How == asService:
		how = "running"
	case s.Service.PID != 0:
		how = "waiting to take over"
	case s.Service.Failure != "":
		how = lang.Sprintf("failed: %s", lang.Text(s.Service.Failure))
	default:
		how = "stopped"
	}
	return [][]string{{lang.Text("service"), lang.Text(how)}, {lang.Text("file"), s.Service.File}}
}
