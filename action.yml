name: bywhom diff
description: Annotates a pull request with the decisions that govern it, the evidence that it removes and the docs that it outdates.
inputs:
  range:
    description: The commits to check. The checkout must have both ends, so give it a fetch-depth of 0.
    default: ${{ github.event.pull_request.base.sha }}...HEAD
  remote:
    description: Where the team's memory is shared. With none, only the docs are checked.
    default: origin
  strict:
    description: Whether to fail if the change removes evidence or outdates a statement.
    default: "false"
runs:
  using: composite
  steps:
    - shell: bash
      env:
        RANGE: ${{ inputs.range }}
        REMOTE: ${{ inputs.remote }}
        STRICT: ${{ inputs.strict }}
      run: |
        python3 -m venv "$RUNNER_TEMP/bywhom"
        "$RUNNER_TEMP/bywhom/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        PATH="$RUNNER_TEMP/bywhom/bin:$PATH" bash "$GITHUB_ACTION_PATH/.ci/check-change"
