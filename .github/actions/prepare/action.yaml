name: Prepare
description: Gives a job in the Rust image what `cargo xtask` does not install by itself
runs:
  using: composite
  steps:
  - shell: bash
    run: |
      git config --global --add safe.directory "$GITHUB_WORKSPACE"
      rustup component add clippy rustfmt
      # The image is made of these packages, so they must have their latest fixes.
      apt-get update
      apt-get install --yes --only-upgrade ca-certificates libc6 libgcc-s1
  - uses: mamba-org/setup-micromamba@v2
    with:
      init-shell: none
