#!/usr/bin/env bash
# Usage: command_line_test.sh PROFILER WORKLOADS. Checks what the profiler prints, writes and exits with.
set -euo pipefail
profiler=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$2" "$scratch/in.jsonl"
cd "$scratch"

# expect STATUS TEXT ARGUMENT...
expect() {
    local wanted=$1 text=$2 status=0
    shift 2
    "$profiler" "$@" >said 2>&1 || status=$?
    if grep -q 'no GPU is available' said; then exit 77; fi
    if [[ $status != "$wanted" ]] || ! grep -qF -- "$text" said; then
        echo "'$*' should exit with $wanted and say '$text', but exited with $status and said:"
        cat said
        exit 1
    fi
}

expect 0 '--output' bench --help
expect 0 '"name":"deep_1"' draw Small deep --count 2
expect 2 'tiny' draw tiny
expect 2 'missing.jsonl' bench missing.jsonl
expect 2 'no workload or class named other' bench in.jsonl --only other
expect 0 '3 of 3 verified' bench in.jsonl --output out.jsonl
[[ $(grep -c '"verified":true.*"plan_us".*"one_shot_us".*"aocl_us".*"peer_us"' out.jsonl) == 3 ]]
expect 0 '1 of 1 verified' bench --only weights in.jsonl --split-k 2
expect 0 '2 of 2 verified' bench --only bytes,weights in.jsonl --routed
expect 1 'differ in n or k' bench --only ragged in.jsonl --routed
expect 1 'FAILED' bench in.jsonl --instance none
expect 2 'would overwrite' bench in.jsonl --output ./in.jsonl

echo '{"name":"x"}' >bad.jsonl
expect 2 'bad.jsonl: line 1' bench bad.jsonl --output out.jsonl
[[ $(wc -l <out.jsonl) == 3 ]]
