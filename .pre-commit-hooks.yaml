- id: policygate
  name: policygate
  description: Fails when the staged change relaxes what AI agents may do.
  entry: policygate diff --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
