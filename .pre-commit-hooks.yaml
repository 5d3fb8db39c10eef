- id: yamlsplit-check
  name: yamlsplit check
  description: Find, offline, what would fail at deploy time in YAML manifests.
  language: golang
  # A file with only comments is no fault in a commit.
  entry: yamlsplit check --allow-empty
  types: [yaml]
  # A walk skips test data too, but reads a file that is named.
  exclude: (^|/)(_?testdata|test[-_]data|(test[-_])?fixtures|__fixtures__)/
  # One process reads the kustomizations once, and sees a CRD together with its resources.
  require_serial: true
