- id: yamlsplit-check
  name: yamlsplit check
  description: Find, offline, what would fail at deploy time in YAML manifests.
  language: golang
  # A file with only comments is no fault in a commit.
  entry: yamlsplit check --allow-empty
  types: [yaml]
  # A Helm chart's templates are not YAML until they are rendered.
  exclude: (^|/)templates/
  # One process sees all the files, and so finds an object that is in two.
  require_serial: true
