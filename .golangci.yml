version: "2"
run:
  build-tags: [e2e, manuals]
linters:
  enable: [errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error for the next checked call.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteString
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
