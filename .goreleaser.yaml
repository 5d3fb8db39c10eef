version: 2
project_name: yamlsplit

before:
  hooks:
    - make manuals

builds:
  - id: yamlsplit
    main: ./cmd/yamlsplit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
  - id: provider
    dir: provider
    binary: terraform-provider-yamlsplit_v{{ .Env.RELEASE }}
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]

snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - id: yamlsplit
    ids: [yamlsplit]
    format_overrides:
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
  # dist/mirror is a filesystem mirror in the packed layout.
  - id: provider
    ids: [provider]
    formats: [zip]
    name_template: >-
      mirror/terraform.local/local/yamlsplit/terraform-provider-yamlsplit_{{ .Env.RELEASE }}_{{ .Os }}_{{ .Arch }}
    files: [LICENSE]

nfpms:
  - formats: [deb]
    ids: [yamlsplit]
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
