#!/usr/bin/env bash
# Compiles a kernel file to a SPIR-V module for each of its kernels, and joins those end to end.
#   spirv.sh CLANG LLVM_SPIRV SOURCE OUTPUT FLAG...
set -euo pipefail
clang=$1 translator=$2 source=$3 output=$4

mkdir -p "$(dirname "$output")"
"$clang" "${@:5}" -Xclang -disable-llvm-passes -emit-llvm -S -MD -MF "$output.d" -MT "$output" \
  "$source" -o "$output.ll"

# Made internal, the other kernels are optimised away.
#
# Two kinds of metadata are then taken out. Told that the source is C++, the translator leaves
# barriers and atomics as calls to unknown functions. And it turns hints on loops into merge
# instructions that are not valid.
sed -n -E 's/^define .*spir_kernel void @(\w+)\(.*/\1/p' "$output.ll" | while read -r kernel; do
  sed -E "/ @$kernel\(/! s/^define (dso_local )?spir_kernel/define internal spir_kernel/" "$output.ll" |
    "$clang" --target=spir64 -O2 -fno-vectorize -fno-slp-vectorize -emit-llvm -S -x ir - -o - |
    sed -E -e '/^!opencl.cxx.version/d' -e 's/, !llvm.loop ![0-9]+//' |
    "$clang" --target=spir64 -Xclang -disable-llvm-passes -emit-llvm -c -x ir - -o - |
    "$translator" --spirv-max-version=1.0 - -o -
done >"$output.part"
mv "$output.part" "$output"
