# Run by `make release`, which sets the RELEASE_ variables. Nothing is published.
version: 2
project_name: qwenaudio

snapshot:
  version_template: "{{ .Env.RELEASE_VERSION }}"

# The program links to PortAudio through cgo, so each machine builds for itself alone.
builds:
  - &native
    id: linux-amd64
    targets: [linux_amd64]
    skip: '{{ ne (print .Runtime.Goos "-" .Runtime.Goarch) "linux-amd64" }}'
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    ldflags: [-s -w]
    hooks:
      post: scripts/manuals "{{ .Path }}" dist/share
  - <<: *native
    id: linux-arm64
    targets: [linux_arm64]
    skip: '{{ ne (print .Runtime.Goos "-" .Runtime.Goarch) "linux-arm64" }}'
  - <<: *native
    id: darwin-amd64
    targets: [darwin_amd64]
    skip: '{{ ne (print .Runtime.Goos "-" .Runtime.Goarch) "darwin-amd64" }}'
  - <<: *native
    id: darwin-arm64
    targets: [darwin_arm64]
    skip: '{{ ne (print .Runtime.Goos "-" .Runtime.Goarch) "darwin-arm64" }}'

archives:
  - files:
      - README.md
      - CHANGELOG.md
      - docs
      - { src: dist/share/*, dst: share }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Voice assistant for the terminal
    maintainer: "{{ .Env.RELEASE_MAINTAINER }}"
    homepage: "{{ .Env.RELEASE_HOMEPAGE }}"
    section: sound
    dependencies: [ca-certificates, libc6, libportaudio2, libstdc++6]
    recommends: [git, libasound2-plugins]
    contents:
      - { src: dist/share/qwenaudio.1.gz, dst: /usr/share/man/man1/qwenaudio.1.gz }
      - { src: dist/share/qwenaudio.bash, dst: /usr/share/bash-completion/completions/qwenaudio }
      - { src: dist/share/qwenaudio.zsh, dst: /usr/share/zsh/vendor-completions/_qwenaudio }
      - { src: dist/share/qwenaudio.fish, dst: /usr/share/fish/vendor_completions.d/qwenaudio.fish }
      - { src: "*.md", dst: /usr/share/doc/qwenaudio/ }
      - { src: docs, dst: /usr/share/doc/qwenaudio/docs, type: tree }

homebrew_casks:
  - description: Voice assistant for the terminal
    homepage: "{{ or .Env.RELEASE_HOMEPAGE .Env.RELEASE_URL }}"
    url:
      template: "{{ .Env.RELEASE_URL }}/{{ .ArtifactName }}"
    repository:
      name: homebrew-tap
    skip_upload: true
    dependencies:
      - formula: portaudio
    manpages: [share/qwenaudio.1.gz]
    completions:
      bash: share/qwenaudio.bash
      zsh: share/qwenaudio.zsh
      fish: share/qwenaudio.fish
    caveats: Run `qwenaudio uninstall` before removing it, to delete its models and its service.

changelog:
  disable: true

release:
  disable: true
