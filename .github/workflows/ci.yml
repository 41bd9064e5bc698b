name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: .ci/run
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The script installs Debian's packages, and Ubuntu has Chromium only as a snap.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  platforms:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # These include the pinned hash of a busy scene, which must be the same everywhere.
      - run: npm ci --prefix ts-sdk --no-audit --no-fund && cargo test --locked --workspace
      - name: Build the command, the C library and the Godot add-on
        run: |
          cargo build --locked --release -p npcc -p npcc-c
          mkdir dist
          find target/release -maxdepth 1 -type f \( -name npcc -o -name npcc.exe -o -name '*npcc_c.*' \) \
            ! -name '*.d' ! -name '*.pdb' ! -name '*.exp' -exec cp {} dist \;
          cp -r LICENSE-* runtime/c/include runtime/c/csharp dist
          cargo build --locked --release --manifest-path runtime/godot/Cargo.toml
          cp -r runtime/godot/project/addons dist
          mkdir dist/addons/npcc/bin
          find runtime/godot/target/release -maxdepth 1 \( -name '*.so' -o -name '*.dll' -o -name '*.dylib' \) \
            -exec cp {} dist/addons/npcc/bin \;
          tar -czf "npcc-${{ matrix.target }}.tar.gz" -C dist .
      - run: cli/npm/pack packed --binary
      - uses: actions/upload-artifact@v4
        with:
          name: npcc-${{ matrix.target }}
          path: |
            npcc-${{ matrix.target }}.tar.gz
            packed/*.tgz
