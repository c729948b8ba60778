package local

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/session"
)

func TestBackgroundWorkGivesWayToATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p precedence
		outcome := make(chan error)
		go func() {
			outcome <- p.background(t.Context(), func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			})
		}()
		synctest.Wait()
		done := p.foreground()
		if err := <-outcome; !errors.Is(err, session.ErrGaveWay) {
			t.Errorf("it ended with %v", err)
		}
		began := time.Now()
		time.AfterFunc(5*time.Second, done)
		_ = p.background(t.Context(), func(context.Context) error { return nil })
		if waited := time.Since(began); waited != 5*time.Second+lull {
			t.Errorf("it began again after %v", waited)
		}
	})
}
