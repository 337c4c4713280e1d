# Compiling files with HIP kernels on the platform that wavegemm was built for. The installed package has this too.
# It needs WAVEGEMM_PLATFORM, WAVEGEMM_GPU_TARGETS and WAVEGEMM_PROCESSORS.

# Enables the language that kernels are compiled as: HIP, CUDA, or in the emulator plain C++.
macro(wavegemm_enable_hip)
    if(WAVEGEMM_PLATFORM STREQUAL "amd")
        if(NOT CMAKE_HIP_ARCHITECTURES)
            set(CMAKE_HIP_ARCHITECTURES ${WAVEGEMM_GPU_TARGETS})
        endif()
        enable_language(HIP)
    elseif(WAVEGEMM_PLATFORM STREQUAL "nvidia")
        if(NOT CMAKE_CUDA_ARCHITECTURES)
            list(TRANSFORM WAVEGEMM_PROCESSORS REPLACE "sm_(.*)" "\\1a-real" OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
        endif()
        set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
        find_package(CUDAToolkit REQUIRED)
        if(NOT CMAKE_CUDA_COMPILER)
            set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
        endif()
        enable_language(CUDA)
        # Debian 12's CMake, 3.25.1, is one release too old to know these.
        set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
        set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
endmacro()

# wavegemm_hip_sources(<target> [EMULATE <processor>] <file>...)
#
# Adds files with kernels to a target. The emulator compiles a target's kernels for one processor: the one given, or
# else that of the default emulated device.
function(wavegemm_hip_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" EMULATE "")
    target_sources(${target} PRIVATE ${arg_UNPARSED_ARGUMENTS})
    if(WAVEGEMM_PLATFORM STREQUAL "amd")
        set(language HIP)
        target_compile_features(${target} PRIVATE hip_std_20)
    elseif(WAVEGEMM_PLATFORM STREQUAL "nvidia")
        set(language CUDA)
        set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
    else()
        set(language CXX)
        if(NOT arg_EMULATE)
            list(GET WAVEGEMM_PROCESSORS 0 arg_EMULATE)
        endif()
        target_compile_definitions(${target} PRIVATE
            __${arg_EMULATE}__ __amdgcn_processor__="${arg_EMULATE}" WAVEGEMM_TARGET=emulated_${arg_EMULATE})
        target_compile_options(${target} PRIVATE -Wno-unknown-pragmas $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed> -Wno-psabi)
    endif()
    set_source_files_properties(${arg_UNPARSED_ARGUMENTS} PROPERTIES LANGUAGE ${language})
endfunction()
