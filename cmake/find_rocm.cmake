# Points CMake's HIP language at ROCm, or where there is none, at Debian's packages.
set(ROCM_PATH "$ENV{ROCM_PATH}" CACHE PATH "Where ROCm is installed")
if(NOT ROCM_PATH AND EXISTS /opt/rocm)
    set(ROCM_PATH /opt/rocm)
endif()

if(ROCM_PATH)
    list(APPEND CMAKE_PREFIX_PATH "${ROCM_PATH}")
    if(NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
        find_program(CMAKE_HIP_COMPILER clang++ PATHS "${ROCM_PATH}/llvm/bin" "${ROCM_PATH}/lib/llvm/bin" NO_DEFAULT_PATH REQUIRED)
    endif()
else()
    # A distribution's own ROCm 6 or later lies in /usr, and CMake finds it unaided.
    find_file(hip_version_header hip/hip_version.h NO_CACHE)
    if(NOT hip_version_header)
        message(FATAL_ERROR "HIP was not found. Install ROCm 6.2 or later and set ROCM_PATH if it is not /opt/rocm. "
                            "On Debian 12, `./build.sh build amd` installs enough to compile without it.")
    endif()
    file(STRINGS "${hip_version_header}" is_hip_5 REGEX "define HIP_VERSION_MAJOR 5")
    if(is_hip_5)
        include("${PROJECT_SOURCE_DIR}/library/platform/debian_rocm/toolchain.cmake")
    endif()
endif()
