BINARY := bin/qwenaudio
SAMPLE := QWEN_AUDIO_REALTIME_PROVIDER=local QWEN_AUDIO_LOCAL_MODELS=tiny

.PHONY: run build cross release release-check test test-race test-plain lint bench eval

# With no terminal to draw on, answer a spoken sample instead.
run: build
	@if [ -t 0 ] && [ -t 1 ]; then exec $(BINARY); fi; \
	$(SAMPLE) $(BINARY) models pull tiny && \
	$(SAMPLE) $(BINARY) ask --audio testdata/question.wav --out bin/answer.wav && \
	echo "The spoken answer is in bin/answer.wav." >&2

build:
	@scripts/packages build
	go build -o $(BINARY) .

# The race detector is for packages whose goroutines run inside the test: on the rest it only doubles the compiling.
# The slow tests mostly wait on sound or on other programs, so the two runs go side by side. Vet is the linter's job.
RACY := agent|audio|session|session/(local|news|realtime)|agent/(backend|schedule)|internal/(access|approval|proc|tunnel|wire)|tui(/.*)?
test:
	@scripts/packages build test
	@$(MAKE) --no-print-directory -j2 test-race test-plain

test-race:
	go test -vet=off -race -timeout 14m $$(go list ./... | grep -Ex 'qwenaudio/($(RACY))')

test-plain:
	go test -vet=off -p 3 -timeout 14m $$(go list ./... | grep -Evx 'qwenaudio/($(RACY))')

lint:
	@scripts/packages build
	scripts/tool golangci-lint run

# One package at a time, so that nothing else runs beside a measurement.
bench:
	@scripts/packages build test bench
	scripts/peer install
	go test -tags bench -p 1 -count 1 -timeout 60m -v ./internal/bench
	go test -tags bench -count 1 -timeout 60m -v -run "TestWordErrors|TestHandsFree" ./internal/speech/...

.PHONY: chaos soak fuzz vulncheck

ROUNDS := 500
SEED := 0
chaos:
	@scripts/packages build test
	go test -tags bench -count 1 -timeout 2h -v -run 'TestNothingAcknowledged|TestHung|TestLimits' ./internal/chaos -rounds $(ROUNDS) -seed $(SEED)

soak:
	@scripts/packages build test
	go test -tags bench -count 1 -timeout 1h -v -run TestSoak ./internal/chaos

FUZZTIME := 15s
fuzz:
	@scripts/packages build
	scripts/fuzz $(FUZZTIME)

vulncheck:
	@scripts/packages build
	scripts/vulncheck

# How well requests are understood, by the voice that the environment names (tiny by default).
SETS := testdata/tuning.txt,testdata/held-out.txt
eval:
	@scripts/packages build
	go test -count 1 -timeout 2h -v -run TestReport ./internal/eval -sets $(SETS) -spoken=$(or $(SPOKEN),true) -misses

cross:
	scripts/cross

# The packages go to dist/. RELEASE_URL is where they will be served from.
release: export RELEASE_VERSION = $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' internal/api/health.go)
release: export RELEASE_URL ?= file://$(CURDIR)/dist
release: export RELEASE_HOMEPAGE ?=
release: export RELEASE_MAINTAINER ?= $(shell git log -1 --format='%cn <%ce>')
release:
	@scripts/packages build
	scripts/tool actionlint
	scripts/tool goreleaser release --snapshot --clean

release-check: release
	scripts/release-check
