- id: yamlsplit-check
  name: yamlsplit check
  description: Find, offline, what would fail at deploy time in YAML manifests.
  language: golang
  # A file with only comments is no fault in a commit.
  entry: yamlsplit check --allow-empty
  types: [yaml]
  # A walk skips test data by the same names, but check reads a file that it is given.
  exclude: >-
    (?ix) (^|/) (
      ( _*test[-_]?(data|files|fixtures)([-_][^/]*)? | _*fixtures?_* | __snapshots?__ | invalid[-_](examples|samples|tests) ) /
      | (tests?|e2e)/ (.*[^a-z])? (invalid|malformed|negative|golden|expected(failures)?) [^a-z]
    )
  # One process reads the kustomizations once, and sees a CRD together with its resources.
  require_serial: true
