package tui

import (
	"context"
	"fmt"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
)

// Run shows the screen until the user leaves, ctx ends or a signal says to. However
// it ends, the terminal is restored. A panic's trace goes to standard error.
func Run(ctx context.Context, o Options) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	m, err := newRoot(ctx, o)
	if err != nil {
		return err
	}
	defer m.close()
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler())
	defer forwardSuspend(ctx, program)()
	defer guardTerminal()()
	if o.Hotkeys != nil {
		o.Hotkeys.Serve(func(msg any) { program.Send(msg) })
	}
	_, err = program.Run()
	if m.restarting && err == nil {
		return Restart{m.talk.Session(), m.talk.Draft()}
	}
	if farewell := m.tasks.Farewell(); farewell != "" {
		fmt.Println(farewell)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type suspendMsg struct{}
