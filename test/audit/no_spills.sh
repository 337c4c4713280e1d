#!/usr/bin/env bash
# Usage: no_spills.sh LLVM_BIN "TARGET..." OBJECT...
# Reads the AMD code objects inside host objects, and fails if a kernel spills a register or uses scratch memory.
set -euo pipefail
llvm=$1
read -ra targets <<<"$2"
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for target in "${targets[@]}"; do
    for object in "$@"; do
        "$llvm/llvm-objcopy" --dump-section ".hip_fatbin=$scratch/bundle" "$object" /dev/null
        "$llvm/clang-offload-bundler" --unbundle --type=o --input="$scratch/bundle" --output="$scratch/code" \
            --targets="hipv4-amdgcn-amd-amdhsa--$target"
        "$llvm/llvm-readelf" --notes "$scratch/code"
    done | awk -v target="$target" '
        $1 == ".name:" { name = $2 }
        $1 == ".vgpr_spill_count:" { ++kernels }
        $1 ~ /^\.(private_segment_fixed_size|[sv]gpr_spill_count):$/ && $2 != 0 { print target, name, $1, $2; ++faults }
        $1 == ".uses_dynamic_stack:" && $2 == "true" { print target, name, $1, $2; ++faults }
        END { print target ": " kernels + 0 " kernels, " faults + 0 " faults"; exit faults > 0 || kernels == 0 }' || failed=1
done
exit "${failed:-0}"
