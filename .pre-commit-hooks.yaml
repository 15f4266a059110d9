- id: bywhom-diff
  name: bywhom diff
  description: Shows the decisions that govern a commit, the evidence that it removes and the docs that it outdates.
  entry: bywhom diff --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
