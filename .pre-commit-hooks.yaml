- id: wm-check
  name: wm check
  description: Check what the commit introduces against wm's rules, names, past fixes and linters.
  entry: wm check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: wm-check-files
  name: wm check (whole files)
  description: Check all that is in the files, as `pre-commit run --all-files` expects.
  entry: wm check --
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
