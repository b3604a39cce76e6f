name: policygate
description: Shows what a pull request lets AI agents do that they could not do before, and holds the merge until a maintainer accepts.
branding:
  icon: shield
  color: gray-dark

inputs:
  token:
    description: Fetches the commits, reads acceptances, comments, and sets the commit status.
    default: ${{ github.token }}
  path:
    description: The root that configs and paths are relative to, inside the checkout.
    default: .
  fail-on-status:
    description: The lowest status that holds the merge, fail or warn.
    default: fail
  comment:
    description: Whether to comment on the pull request, true or false.
    default: "true"
  template:
    description: A minijinja template for the comment and the job summary.
    default: ""

outputs:
  status:
    description: pass, warn, fail or error.
    value: ${{ steps.gate.outputs.status }}
  failing:
    description: How many causes fail and are not accepted.
    value: ${{ steps.gate.outputs.failing }}
  warnings:
    description: How many causes warn and are not accepted.
    value: ${{ steps.gate.outputs.warnings }}
  accepted:
    description: How many causes are accepted.
    value: ${{ steps.gate.outputs.accepted }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.gate.outputs.markdown }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.gate.outputs.json }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.gate.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Download the release of this ref
      id: download
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }
        suffix=
        [ "$RUNNER_OS" != Windows ] || suffix=.exe
        binary="$RUNNER_TEMP/policygate-action/policygate$suffix"
        mkdir -p "$RUNNER_TEMP/policygate-action"
        echo "binary=$binary" >> "$GITHUB_OUTPUT"

        tag="v$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | tr -d '\r')"
        asset="policygate-$RUNNER_OS-$RUNNER_ARCH$suffix"
        get() { curl --fail --silent --location --retry 3 --max-time 120 "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$tag/$1"; }
        is_release() { [ -n "$ACTION_REF" ] && { [ "$ACTION_REF" = "$tag" ] || [ "$ACTION_REF" = "$(get COMMIT)" ]; }; }

        if is_release && get "$asset" > "$binary.part"; then
          expected="$(get SHA256SUMS | awk -v asset="$asset" '$2 == asset { print $1 }')" || true
          if [ "$expected" != "$(sha256 < "$binary.part")" ]; then
            echo "::error title=policygate::$asset of $tag does not match the release's SHA256SUMS"
            exit 1
          fi
          chmod +x "$binary.part"
          mv "$binary.part" "$binary"
        else
          sources="$(find Cargo.toml Cargo.lock src templates -type f | LC_ALL=C sort | xargs cat | sha256)"
          echo "build=$asset-$sources" >> "$GITHUB_OUTPUT"
        fi

    - name: Restore an earlier build
      id: restore
      if: steps.download.outputs.build != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.download.outputs.binary }}
        key: ${{ steps.download.outputs.build }}

    - name: Build from the Action's own checkout
      if: steps.download.outputs.build != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        BINARY: ${{ steps.download.outputs.binary }}
      run: |
        # From here, cargo reads no setting of the repository under review.
        cd "$GITHUB_ACTION_PATH"
        needed="$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml | tr -d '\r')"
        installed="$(cargo --version | cut -d ' ' -f 2)"
        if [ "$(printf '%s\n' "$needed" "$installed" | sort -V | head -n 1)" != "$needed" ]; then
          rustup toolchain install "$needed" --profile minimal --no-self-update
          export RUSTUP_TOOLCHAIN="$needed"
        fi
        cargo build --release --locked --target-dir "$RUNNER_TEMP/policygate-build"
        cp "$RUNNER_TEMP/policygate-build/release/$(basename "$BINARY")" "$BINARY"

    - name: Keep the build
      if: steps.download.outputs.build != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.download.outputs.binary }}
        key: ${{ steps.download.outputs.build }}

    - name: Run the gate
      id: gate
      shell: bash
      env:
        BINARY: ${{ steps.download.outputs.binary }}
        GITHUB_TOKEN: ${{ inputs.token }}
        ROOT: ${{ inputs.path }}
        FAIL_ON_STATUS: ${{ inputs.fail-on-status }}
        COMMENT: ${{ inputs.comment }}
        TEMPLATE: ${{ inputs.template }}
      run: |
        arguments=(-C "$ROOT" --fail-on-status "$FAIL_ON_STATUS")
        [ "$COMMENT" != false ] || arguments+=(--no-comment)
        [ -z "$TEMPLATE" ] || arguments+=(--template "$TEMPLATE")
        "$BINARY" ci "${arguments[@]}"
