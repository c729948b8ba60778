package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/pflag"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/models"
	"qwenaudio/internal/plain"
)

func modelsPullCommand(flags *pflag.FlagSet) action {
	mirror := flags.Bool("mirror", false, "download from "+models.MirrorHost+" instead of the hub")
	yes := flags.BoolP("yes", "y", false, "allow a package manager to install outside the model directory")
	return func(ctx context.Context, names []string) error {
		s, err := openShelf()
		if err != nil {
			return err
		}
		if len(names) == 0 {
			names = []string{""} // whatever the settings ask for
		}
		for _, name := range names {
			meter := pullMeter{live: isTerminal(os.Stderr), mirror: *mirror}
			options := models.PullOptions{
				Plan: meter.plan, Progress: meter.show, Mirror: *mirror, Prompt: systemPrompt(s.values),
				Aside: s.choice.Set != "", // a set named for this run must not displace the usual one
				Confirm: func(question string) bool {
					meter.clear()
					return *yes || confirm(ctx, question)
				},
			}
			result, err := s.pull(ctx, name, options)
			if meter.clear(); err != nil {
				if next := s.setAfter(name); next != "" {
					return fmt.Errorf("%w\nThe next set to try: qwenaudio models pull %s", err, next)
				}
				return err
			}
			s.report(name, result)
		}
		return nil
	}
}

func (s shelf) pull(ctx context.Context, name string, options models.PullOptions) (models.Result, error) {
	if name == "" {
		return s.store.Pull(ctx, s.choice, options)
	}
	return s.store.PullNamed(ctx, name, s.choice, options)
}

// setAfter is the set to offer instead of the named one, if there is one.
func (s shelf) setAfter(name string) string {
	offers := s.store.Offers(s.choice)
	at := 0
	if name = cmp.Or(name, s.choice.Set); name != "" {
		at = slices.IndexFunc(offers, func(offer models.Offer) bool { return offer.Set == name })
	}
	if at < 0 || at+1 >= len(offers) {
		return ""
	}
	return offers[at+1].Set
}

// setSmallerThan goes by the sets' own order, in which the one that the settings name does not come first.
func (s shelf) setSmallerThan(name string) string {
	s.choice.Set = ""
	return s.setAfter(name)
}

func (s shelf) report(name string, result models.Result) {
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, lang.Text(plain.Line(note)))
	}
	lang.Printf("%s is ready.\n", plain.Line(cmp.Or(name, result.Kit.Set)))
	if result.FirstToken > 0 {
		lang.Printf("Its language model starts to answer in %v.\n", result.FirstToken.Round(time.Millisecond))
	}
	if next := s.setSmallerThan(result.Kit.Set); result.Slow && next != "" {
		lang.Printf("That is slow for a conversation. For a smaller set: qwenaudio models pull %s\n", next)
	} else if result.Slow {
		lang.Printf("That is slow for a conversation.\n")
	}
	if result.Kit.Trial {
		lang.Printf("It is only for trying things out: its language model knows very little.\n")
	}
}

// A pullMeter shows a pull on standard error: as a bar on a terminal, else as a line for each step.
type pullMeter struct {
	live    bool
	mirror  bool
	step    string
	stalled bool
}

func (m *pullMeter) plan(parts []models.Part) {
	if m.clear(); len(parts) > 0 {
		_ = printParts(os.Stderr, parts) // progress is not worth failing for
	}
}

func (m *pullMeter) show(progress models.Progress) {
	if progress.Stalled && !m.stalled && !m.mirror {
		m.stalled = true
		m.clear()
		complain("the download has stalled: to go on from a mirror, press Ctrl-C and add --mirror")
	}
	step := plain.Line(lang.Text(string(progress.Stage)) + " " + progress.Item)
	if !m.live {
		if step != m.step {
			fmt.Fprintln(os.Stderr, step)
		}
		m.step = step
		return
	}
	if progress.Total > 0 {
		const cells = 20
		full := int(min(progress.Done, progress.Total) * cells / progress.Total)
		bar := lang.Sprintf("%s%s %3d%% of %s", strings.Repeat("█", full), strings.Repeat("░", cells-full), progress.Done*100/progress.Total, size(progress.Total))
		if progress.Remaining > 0 {
			bar += lang.Sprintf(", %v left", progress.Remaining.Round(time.Second))
		}
		step = bar + "  " + step
	}
	width, _, _ := term.GetSize(os.Stderr.Fd())
	fmt.Fprint(os.Stderr, "\r", ansi.Truncate(step, cmp.Or(width, 80)-1, "…"), ansi.EraseLineRight)
}

func (m *pullMeter) clear() {
	if m.live {
		fmt.Fprint(os.Stderr, "\r", ansi.EraseLineRight)
	}
}
