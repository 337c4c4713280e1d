#!/usr/bin/env bash
# Usage: audit.sh AUDIT_PROGRAM LLVM_BIN "TARGET..." OBJECT...
# Takes the AMD code objects out of host objects, and gives their notes and disassembly to the audit.
set -euo pipefail
audit=$1
llvm=$2
read -ra targets <<<"$3"
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for target in "${targets[@]}"; do
    for object in "$@"; do
        "$llvm/llvm-objcopy" --dump-section ".hip_fatbin=$scratch/bundle" "$object" /dev/null
        "$llvm/clang-offload-bundler" --unbundle --type=o --input="$scratch/bundle" --output="$scratch/code" \
            --targets="hipv4-amdgcn-amd-amdhsa--$target"
        "$llvm/llvm-readelf" --notes "$scratch/code"
        "$llvm/llvm-objdump" --disassemble --symbolize-operands --no-leading-addr "$scratch/code"
    done >"$scratch/listing"
    "$audit" "${target%%:*}" <"$scratch/listing" || failed=1
done
exit "${failed:-0}"
