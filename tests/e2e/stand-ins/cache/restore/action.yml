name: Stand-in for actions/cache/restore
description: Restores the newest folder in $SERVICES/cache whose name starts with a key
inputs:
  path: { description: One folder, required: true }
  key: { description: The first key to try, required: true }
  restore-keys: { description: More keys }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEYS: ${{ inputs.key }} ${{ inputs.restore-keys }}
      run: |
        cd "$SERVICES/cache"
        for key in $KEYS; do
          if newest=$(ls -dt "$key"* 2>/dev/null); then
            mkdir -p "$FOLDER"
            cp -R "${newest%%$'\n'*}/." "$FOLDER"
            echo "restored ${newest%%$'\n'*}"
            break
          fi
        done
