name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions: {}
jobs:
  build:
    strategy:
      matrix:
        # The Action asks for policygate-$RUNNER_OS-$RUNNER_ARCH.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, asset: policygate-Linux-X64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, asset: policygate-Linux-ARM64 }
          - { runner: macos-15, target: x86_64-apple-darwin, asset: policygate-macOS-X64 }
          - { runner: macos-15, target: aarch64-apple-darwin, asset: policygate-macOS-ARM64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, asset: policygate-Windows-X64.exe, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y musl-tools
      - shell: bash
        env:
          TARGET: ${{ matrix.target }}
          ASSET: ${{ matrix.asset }}
          SUFFIX: ${{ matrix.suffix }}
          CC_aarch64_unknown_linux_musl: musl-gcc
        run: |
          rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
          cargo +stable build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/policygate$SUFFIX" "$ASSET"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7
        with:
          name: ${{ matrix.asset }}
          path: ${{ matrix.asset }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write # the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The Action looks for the release under the version in Cargo.toml.
          chmod +x policygate-Linux-X64
          test "$(./policygate-Linux-X64 --version)" = "policygate ${GITHUB_REF_NAME#v}"
          sha256sum policygate-* > SHA256SUMS
          # So that an Action pinned to this commit finds the release too.
          echo "$GITHUB_SHA" > COMMIT
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes policygate-* SHA256SUMS COMMIT
