version: "2"
run:
  build-tags: [e2e, manuals]
linters:
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error for the next checked call.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteString
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
