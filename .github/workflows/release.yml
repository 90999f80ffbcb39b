name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest image, so that the program runs on older C libraries too.
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-arm64 }
          - { os: macos-latest, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release
      - name: Check that it is the tagged release, and runs
        run: |
          test "$(target/release/backlog version)" = "backlog $GITHUB_REF_NAME"
          target/release/backlog demo
      - run: cp target/release/backlog . && tar czf "backlog-${{ matrix.name }}.tar.gz" backlog LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: backlog-*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum backlog-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes backlog-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
