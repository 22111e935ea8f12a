#!/bin/sh
# Wraps rustc: the crates with parsers are optimised, and report their coverage to libFuzzer. This works on stable Rust.
case "$CARGO_CRATE_NAME" in
portolan_model | portolan_query | portolan_snapshot)
    # The inlining of thin LTO would separate a function from its counters.
    set -- "$@" -Copt-level=2 -Clto=off -Cdebug-assertions=on -Cpasses=sancov-module \
        -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
        -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares
    ;;
xtask_fuzz) set -- "$@" -Copt-level=1 -Cdebug-assertions=on --cfg=fuzzing ;;
esac
exec "$@"
