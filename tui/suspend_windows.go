package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// Windows has no job control: nothing asks us to suspend, and no shell could resume us.

func forwardSuspend(context.Context, *tea.Program) (stop func()) { return func() {} }

func (*root) suspend() tea.Cmd { return nil }
