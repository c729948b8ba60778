package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"qwenaudio/internal/models/download"
	"qwenaudio/internal/models/engines"
	"qwenaudio/internal/models/hub"
	"qwenaudio/internal/models/machine"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech"
)

// MirrorHost serves the hub's files where the hub is slow or blocked.
const MirrorHost = "hf-mirror.com"

// ErrUnreachable marks a failure of the network, which PullOptions.Mirror may get around.
var ErrUnreachable = download.ErrUnreachable

// A pull is one call of Pull or PullNamed.
type pull struct {
	*Store
	PullOptions
	meter  *meter
	server *ollama.Server // started when first needed
	notes  []string
}

// A job fetches one part.
type job struct {
	part     Part
	optional bool
	run      func(context.Context) error
}

// Pull installs whatever a choice lacks, and makes its set the one that a choice
// with no Set resolves to. Cancelled or killed, it resumes where it was. If
// nothing is lacking it uses no network.
func (s *Store) Pull(ctx context.Context, c Choice, o PullOptions) (Result, error) {
	n, err := s.chosen(c)
	if err != nil {
		return Result{}, err
	}
	return s.pull(o, func(p *pull) (result Result, err error) {
		if err := p.fetch(ctx, n); err != nil {
			return Result{}, err
		}
		if result.Kit, err = s.kit(n, c); err != nil {
			return Result{}, err
		}
		p.meter.step(Preparing, n.set.Name, 0)
		if err := speech.Prepare(result.Kit.Speech); err != nil {
			return Result{}, err
		}
		if result.FirstToken, err = p.timeLLM(ctx, n); err != nil {
			return Result{}, err
		}
		result.Slow = result.FirstToken > slowFirstToken
		if result.Kit.Speech.VAD == "" {
			p.notes = append(p.notes, "Without Silero, a plain signal gate tells speech from silence. `qwenaudio models pull "+n.set.VAD+"` tries again.")
		}
		if result.Kit.Speech.TurnModel == "" && c.wants(TurnModel) {
			p.notes = append(p.notes, "Without Smart Turn, the words alone tell when a hands-free turn is over. `qwenaudio models pull "+n.set.TurnModel+"` tries again.")
		}
		if o.Aside {
			return result, nil
		}
		return result, safefile.Replace(s.currentFile(), []byte(n.set.Name+"\n"))
	})
}

// PullNamed pulls a set or a share of one, with the swaps in c, or else a single
// model or engine. For those the Result has only Notes.
func (s *Store) PullNamed(ctx context.Context, name string, c Choice, o PullOptions) (Result, error) {
	if _, err := builtIn().set(name); err == nil {
		c.Set = name
		return s.Pull(ctx, c, o)
	}
	if name == SpeechParts || name == HearingParts {
		c.ExternalLLM, c.HearOnly, o.Aside = true, name == HearingParts, true
		return s.Pull(ctx, c, o)
	}
	n, err := s.needsOfPart(name)
	if err != nil {
		return Result{}, err
	}
	return s.pull(o, func(p *pull) (Result, error) { return Result{}, p.fetch(ctx, n) })
}

func (s *Store) needsOfPart(name string) (needs, error) {
	if e, ok := s.engineNamed(name); ok {
		return needs{engines: []engines.Engine{e}}, nil
	}
	m, err := lookUp(name, "")
	if err == nil && m.local() {
		var picked selection
		_, picked, err = pickLocal(m)
		m.Kind = picked.kind
	}
	m.Optional = false
	return needs{models: []model{m}}, err
}

func (s *Store) pull(o PullOptions, work func(*pull) (Result, error)) (Result, error) {
	meter, stop := startMeter(o.Progress)
	defer stop()
	p := &pull{Store: s, PullOptions: o, meter: meter}
	defer p.stopServer()
	result, err := work(p)
	// Ollama gives only the error's words.
	if err != nil && strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
		return Result{}, fmt.Errorf("the disk that holds %s is full: %s", s.dir, makeRoom)
	}
	result.Notes = p.notes
	return result, err
}

const makeRoom = "make room, or set QWEN_AUDIO_MODEL_DIR to a place on another disk"

func (p *pull) fetch(ctx context.Context, n needs) error {
	if lacks, err := p.lacks(n); !lacks {
		return err
	}
	unlock, err := p.lock(ctx, func() { p.meter.step(Waiting, "", 0) })
	if err != nil {
		return err
	}
	defer unlock()
	if lacks, err := p.lacks(n); !lacks {
		return err // the pull that we waited for got it all
	}
	jobs, err := p.jobsFor(ctx, n)
	if err != nil {
		return err
	}
	if err := p.announce(jobs); err != nil {
		return err
	}
	for _, j := range jobs {
		if err := p.judge(ctx, j, j.run(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// jobsFor asks every source before anything is downloaded, so that a set that
// cannot be had fails at once. The engines come first, then the smallest models.
func (p *pull) jobsFor(ctx context.Context, n needs) ([]job, error) {
	var models, programs []job
	for _, m := range n.models {
		if place, _ := p.locate(m); place != "" {
			continue
		}
		p.meter.step(Checking, m.part().Name, 0)
		j, err := p.jobFor(ctx, m)
		if err == nil {
			j.optional = m.Optional
			models = append(models, j)
		} else if err := p.judge(ctx, job{part: m.part(), optional: m.Optional}, err); err != nil {
			return nil, err
		}
	}
	if n.engines == nil && slices.ContainsFunc(models, func(j job) bool { return j.part.Kind == LLM }) {
		_, _, server := p.engines()
		n.engines = append(n.engines, server)
	}
	for _, e := range n.engines {
		if e.Path() == "" {
			programs = append(programs, p.engineJob(e))
		}
	}
	slices.SortStableFunc(models, func(a, b job) int { return cmp.Compare(a.part.Size, b.part.Size) })
	return append(programs, models...), nil
}

// judge decides whether a job's failure ends the pull.
func (p *pull) judge(ctx context.Context, j job, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case j.optional && !errors.Is(err, syscall.ENOSPC):
		p.notes = append(p.notes, fmt.Sprintf("Could not get %s: %v.", j.part.Name, err))
		return nil
	}
	return fmt.Errorf("cannot get %s: %w", j.part.Name, err)
}

func (p *pull) announce(jobs []job) error {
	var parts []Part
	var total int64
	for _, j := range jobs {
		parts, total = append(parts, j.part), total+j.part.Size
	}
	// What is here already may be the beginning of these downloads.
	needed := total - diskUsage(p.downloads()) - p.llms().Unfinished()
	if free, err := machine.FreeSpace(p.dir); err == nil && free < needed {
		return fmt.Errorf("the disk that holds %s is too full, with %s free for a download of %s: %s",
			p.dir, FormatSize(free), FormatSize(needed), makeRoom)
	}
	p.meter.plan(total)
	if p.Plan != nil {
		p.meter.calling.Lock()
		defer p.meter.calling.Unlock()
		p.Plan(parts)
	}
	return nil
}

func (p *pull) engineJob(e engines.Engine) job {
	part := describeEngine(e, needs{})
	installer := engines.Installer{Work: p.downloads(), Meter: p.meter, Log: p.log, Confirm: func(question string) bool {
		p.meter.calling.Lock()
		defer p.meter.calling.Unlock()
		return p.Confirm != nil && p.Confirm(question)
	}}
	return job{part: part, run: func(ctx context.Context) error {
		p.meter.step(Installing, e.Name, part.Size)
		note, err := installer.Install(ctx, e)
		if note != "" {
			p.notes = append(p.notes, note)
		}
		return err
	}}
}

func (p *pull) hub() (*hub.Client, error) {
	endpoint, token := cmp.Or(p.hubEndpoint, p.defaultHub), p.hubToken
	if p.Mirror {
		endpoint = p.mirror
	}
	if strings.HasPrefix(endpoint+"/", p.mirror+"/") {
		token = "" // it is the hub's, and the mirror is someone else
	}
	return hub.New(endpoint, token)
}
