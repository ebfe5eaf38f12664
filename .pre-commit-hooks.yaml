- id: check-spec
  name: check the hedera-harness recipe
  description: Finds what would waste a run. A recipe is checked whole, whichever of its files changed.
  language: python
  entry: check-spec --no-doctor
  files: (^|/)\.harness/|^harness\.yaml$
  pass_filenames: false
