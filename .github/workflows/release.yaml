# A tag vVERSION makes a draft release, which a maintainer then publishes.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/test.yaml
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container: rust:1.95-bookworm
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - uses: ./.github/actions/prepare
    - name: Check that the tag is the version
      run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --package portolan | sed 's/.*[#@]//')"
    - run: cargo xtask dist --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
    - uses: actions/upload-artifact@v4
      with:
        name: dist
        path: target/dist
  # Only this job may write, and it runs none of the dependencies' code.
  draft:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        name: dist
    - run: sha256sum --check SHA256SUMS
    - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md before you upgrade." ./*
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}
