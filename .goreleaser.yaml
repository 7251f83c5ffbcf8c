version: 2
project_name: harvest

before:
  hooks:
    - mkdir -p build/completions build/man
    - go build -o build/harvest ./cmd/harvest
    - sh -c 'for shell in bash zsh fish; do build/harvest completion $shell > build/completions/harvest.$shell || exit; done'
    - sh -c 'build/harvest man > build/man/harvest.1'
    - gzip -9nfk build/man/harvest.1

builds:
  - main: ./cmd/harvest
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{.ModulePath}}/internal/fetch.release={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - docs/*
      - src: build/completions/*
        dst: completions
      - src: build/man/harvest.1
        dst: man/harvest.1

nfpms:
  - formats: [deb]
    file_name_template: "{{.ConventionalFileName}}"
    maintainer: Harvest maintainers <maintainers@users.noreply.harvest.example>
    description: |-
      collect ISO 19115 metadata into a folder that feeds catalogs
      Harvests THREDDS, GeoNetwork and CSW servers, web accessible folders and
      lists of URLs. Later runs fetch only what has changed.
    license: MIT
    section: science
    recommends: [ca-certificates]
    suggests: [libxml2-utils]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/harvest/copyright
      - src: docs/*
        dst: /usr/share/doc/harvest/
      - src: build/man/harvest.1.gz
        dst: /usr/share/man/man1/harvest.1.gz
      - src: build/completions/harvest.bash
        dst: /usr/share/bash-completion/completions/harvest
      - src: build/completions/harvest.zsh
        dst: /usr/share/zsh/vendor-completions/_harvest
      - src: build/completions/harvest.fish
        dst: /usr/share/fish/vendor_completions.d/harvest.fish
