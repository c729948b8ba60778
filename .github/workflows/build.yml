name: Build
on: [push, pull_request]

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, shell: bash }
          - { os: macos-latest, shell: bash }
          - { os: windows-latest, shell: "msys2 {0}" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - if: runner.os != 'Windows'
        run: scripts/packages build
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          pacboy: gcc:p pkgconf:p portaudio:p
      - run: go build -o bin/ .
        env:
          CGO_ENABLED: 1
      - run: go test -timeout 2m ./internal/proc
      - name: Launch a gateway, and use it
        env:
          QWAUDIO_CONFIG_DIR: ${{ runner.temp }}/qwaudio
        run: |
          bin/qwenaudio --version
          bin/qwenaudio tasks list
          bin/qwenaudio memory add "It was built on $RUNNER_OS"
          bin/qwenaudio memory search built
          bin/qwenaudio gateway stop
