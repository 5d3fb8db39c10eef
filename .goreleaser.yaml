version: 2
project_name: yamlsplit

before:
  hooks:
    - make manuals

builds:
  - main: ./cmd/yamlsplit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags:
      - -trimpath
      # No inlining in CEL and what it needs keeps every binary under 20 MB. A CEL rule runs about a fifth slower.
      - -gcflags=github.com/google/cel-go/...=-l
      - -gcflags=github.com/antlr4-go/...=-l
      - -gcflags=google.golang.org/...=-l
      - -gcflags=go.yaml.in/...=-l
      - -gcflags=github.com/fxamacker/...=-l
    ldflags: ["-s -w -X main.release={{ .Version }}"]

snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - LICENSE
      - CHANGELOG.md
      - docs/*
      - terraform/*.tf
      - terraform/*/*.tf
      - {src: build/man/*, dst: man, strip_parent: true}
      - {src: build/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The yamlsplit authors
    description: Split, convert and check multi-document YAML
    license: MIT
    section: utils
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/yamlsplit.bash, dst: /usr/share/bash-completion/completions/yamlsplit}
      - {src: build/completions/_yamlsplit, dst: /usr/share/zsh/vendor-completions/_yamlsplit}
      - {src: build/completions/yamlsplit.fish, dst: /usr/share/fish/vendor_completions.d/yamlsplit.fish}
      - {src: LICENSE, dst: /usr/share/doc/yamlsplit/copyright}
      - {src: terraform, dst: /usr/share/yamlsplit/terraform, type: tree}

checksum:
  name_template: checksums.txt
