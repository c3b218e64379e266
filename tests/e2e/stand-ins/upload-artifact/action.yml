name: Stand-in for actions/upload-artifact
description: Copies files into $SERVICES/artifacts. A name can be used once
inputs:
  name: { description: The artifact's name }
  path: { description: One glob a line, required: true }
  include-hidden-files: { description: Taken as true }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATTERNS: ${{ inputs.path }}
      run: |
        mkdir "$SERVICES/artifacts/$NAME"
        IFS=$'\n'
        shopt -s failglob
        cp $PATTERNS "$SERVICES/artifacts/$NAME"
