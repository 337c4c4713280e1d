# Compiles for AMD GPUs without ROCm, from Debian 12's Clang 22 and HIP headers and conda-forge's device libraries.
# `./build.sh build amd` installs these. With a real ROCm this file is not used.
set(WAVEGEMM_DEVICE_LIBS "$ENV{HOME}/.cache/wavegemm/rocm-device-libs" CACHE PATH "Prefix of rocm-device-libs")

set(CMAKE_HIP_COMPILER clang++-22)
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_CURRENT_LIST_DIR}/root")
string(JOIN " " CMAKE_HIP_FLAGS_INIT
    --rocm-path=/usr
    "--rocm-device-lib-path=${WAVEGEMM_DEVICE_LIBS}/lib/amdgcn/bitcode"
    "-include ${CMAKE_CURRENT_LIST_DIR}/compatibility.hpp")
