- id: recorder-check
  name: recorder check
  description: Block a commit that loses or rewrites protected entries of progress.md. Only reads.
  entry: recorder check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: recorder
  name: recorder
  description: Record the pending delta, archive if due, then check. Leaves the staging to you.
  entry: recorder hook pre-commit
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit]
  verbose: true
