version: "2"

run:
  tests: true
  build-tags: [bench]
  allow-parallel-runners: true

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, funlen, misspell, modernize, nolintlint, unconvert, usestdlibvars]
  settings:
    funlen:
      lines: 90
      statements: 60
    depguard:
      rules:
        screen:
          files: ["**/tui/**"]
          deny:
            - { pkg: qwenaudio/session, desc: the screen talks to the gateway }
            - { pkg: qwenaudio/agent, desc: the screen talks to the gateway }
            - { pkg: qwenaudio/memory, desc: the screen talks to the gateway }
        audio:
          files: ["**/audio/**", "!$test"]
          list-mode: lax
          allow: [qwenaudio/audio]
          deny:
            - { pkg: qwenaudio/, desc: audio imports nothing of ours }
        agent:
          files: ["**/agent/**"]
          deny:
            - { pkg: qwenaudio/memory, desc: the gateway joins the parts }
            - { pkg: qwenaudio/session, desc: the gateway joins the parts }
        memory:
          files: ["**/memory/**"]
          deny:
            - { pkg: qwenaudio/agent, desc: the gateway joins the parts }
            - { pkg: qwenaudio/session, desc: the gateway joins the parts }
        gateway:
          files: ["!**/internal/cli/**", "!**/internal/gateway/**"]
          deny:
            - { pkg: qwenaudio/internal/gateway, desc: only cli starts the gateway }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
