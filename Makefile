BINARY := bin/qwenaudio
SAMPLE := QWEN_AUDIO_REALTIME_PROVIDER=local QWEN_AUDIO_LOCAL_MODELS=tiny

.PHONY: run build test lint bench eval

# With no terminal to draw on, answer a spoken sample instead.
run: build
	@if [ -t 0 ] && [ -t 1 ]; then exec $(BINARY); fi; \
	$(SAMPLE) $(BINARY) models pull tiny && \
	$(SAMPLE) $(BINARY) ask --audio testdata/question.wav --out bin/answer.wav && \
	echo "The spoken answer is in bin/answer.wav." >&2

build:
	@scripts/packages build
	go build -o $(BINARY) .

# Most of the slow tests wait on sound or on other programs, so more packages run at once than there may be cores.
test:
	@scripts/packages build test
	go test -race -p 4 -timeout 14m ./...

lint:
	@scripts/packages build
	golangci-lint run
	go vet -tags bench ./...

# One package at a time, so that nothing else runs beside a measurement.
bench:
	@scripts/packages build test bench
	scripts/peer install
	go test -tags bench -p 1 -count 1 -timeout 60m -v ./internal/bench
	go test -tags bench -count 1 -timeout 60m -v -run TestWordErrors ./internal/speech/...

# How well requests are understood, by the voice that the environment names (tiny by default).
SETS := testdata/tuning.txt,testdata/held-out.txt
eval:
	@scripts/packages build
	go test -count 1 -timeout 2h -v -run TestReport ./internal/eval -sets $(SETS) -spoken=$(or $(SPOKEN),true) -misses
