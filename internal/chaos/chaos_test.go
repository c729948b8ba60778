//go:build linux

package chaos

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
)

var (
	rounds = flag.Int("rounds", 0, "how many faults to cause; 0 is each kind once, but for those that need the real models or a mount")
	seed   = flag.Uint64("seed", 0, "chooses the faults and their moments; 0 is a new one")
)

// modelsEvery spaces the faults of the real models, which take seconds to load again.
const modelsEvery = 5

// A round is one fault, amid a user's work.
type round struct {
	*ledger
	dice *rand.Rand
	busy sync.WaitGroup
}

func TestNothingAcknowledgedIsLostWhateverFails(t *testing.T) {
	chosen := cmp.Or(*seed, rand.Uint64N(1e9)+1)
	t.Logf("to repeat these faults: make chaos ROUNDS=%d SEED=%d", *rounds, chosen)
	dice, l := rand.New(rand.NewPCG(chosen, 0)), newLedger(newMachine(t))
	everyday := everydayFaults()
	if *rounds > 0 {
		l.installModels()
		if err := l.mountDisk(); err != nil {
			t.Logf("only the limit on files stands for a full disk: cannot mount a tmpfs: %v", err)
		} else {
			everyday = append(everyday, diskFaults()...)
		}
	}
	l.openTUI()
	orphaned := map[int]time.Time{}
	for i, f := range deal(dice, everyday, *rounds) {
		began := time.Now()
		// Its own dice keep a round's moments the same, however many throws those before it took.
		(&round{ledger: l, dice: rand.New(rand.NewPCG(chosen, uint64(i+1)))}).play(f)
		for _, p := range orphans(l.tui.Process.Pid) { // a guard takes a moment over its work
			if orphaned[p.pid] = cmp.Or(orphaned[p.pid], began); began.Sub(orphaned[p.pid]) > testkit.Patience {
				t.Errorf("orphaned: %v", p)
			}
		}
		if t.Logf("round %d: %s (%.1f s)", i+1, f.name, time.Since(began).Seconds()); t.Failed() {
			t.FailNow()
		}
	}
	testkit.Eventually(t, "every task and reminder that is due", l.settled)
	l.submit("/quit")
	if code := l.screen.Wait(); code != 0 || len(l.screen.Altered()) > 0 {
		t.Errorf("the TUI ended with %d, and left %v", code, l.screen.Altered())
	}
	l.home.StopGateway()
	l.audit()
	l.wantNoOrphans()
	t.Logf("acknowledged: %d memory edits, %d tasks and schedules, %d results and cancellations",
		len(l.kept)+2*len(l.forgotten), len(l.numbers), len(l.ended))
}

// deal shuffles the faults again and again, so that each kind comes about as often.
func deal(dice *rand.Rand, everyday []fault, count int) (faults []fault) {
	for deck := 0; deck == 0 || len(faults) < count; deck++ {
		dice.Shuffle(len(everyday), func(i, j int) { everyday[i], everyday[j] = everyday[j], everyday[i] })
		if faults = append(faults, everyday...); (deck+1)%modelsEvery == 0 {
			faults = slices.Concat(faults, modelFaults())
		}
	}
	return faults[:cmp.Or(count, len(faults))]
}

func (r *round) pause(most time.Duration) { time.Sleep(time.Duration(r.dice.Int64N(int64(most)))) }

func (r *round) play(f fault) {
	var over atomic.Bool
	defer r.busy.Wait()
	defer over.Store(true)
	for _, chore := range r.chores() {
		delay := time.Duration(r.dice.Int64N(int64(150 * time.Millisecond)))
		r.busy.Go(func() {
			time.Sleep(delay)
			_ = chore() // the fault may make it fail
		})
	}
	r.busy.Go(func() {
		for ; !over.Load(); time.Sleep(150 * time.Millisecond) {
			_ = r.work()
		}
	})
	r.submit(r.word())
	r.pause(200 * time.Millisecond)
	heal := f.strike(r)
	if heal != nil {
		r.pause(400 * time.Millisecond)
		heal()
	}
	over.Store(true)
	r.busy.Wait()
	orphans(r.tui.Process.Pid)

	if f.after != nil {
		f.after(r)
	}
	for _, chore := range []func() error{r.remember, r.work} {
		if err := chore(); err != nil {
			r.Errorf("at the next use: %v", err)
		}
	}
	r.converse()
	r.audit()
}
