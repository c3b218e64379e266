name: Stand-in for actions/cache/save
description: Copies a folder into $SERVICES/cache. A key can be used once
inputs:
  path: { description: One folder, required: true }
  key: { description: Its name, required: true }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        mkdir "$SERVICES/cache/$KEY"
        cp -R "$FOLDER/." "$SERVICES/cache/$KEY"
