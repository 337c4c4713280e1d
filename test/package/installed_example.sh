#!/usr/bin/env bash
# Usage: installed_example.sh BUILD EXAMPLES NAME [CMAKE_OPTION...]
# Installs the build, and then builds and runs a copy of one example against that package alone.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
cp -r "$2" "$scratch/examples"
cmake -S "$scratch/examples/$3" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$scratch/prefix" "${@:4}"
cmake --build "$scratch/build"
"$scratch/build/$3"
