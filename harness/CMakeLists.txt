# The input generator and the reference, for the tests and the profiler. It shares no code with the kernels.
add_library(wavegemm_harness STATIC
    aocl_call.cpp device_batch.cpp elements.cpp hip_objects.cpp host_batch.cpp recipe.cpp reference.cpp)
target_include_directories(wavegemm_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(wavegemm_harness PUBLIC wavegemm::wavegemm wavegemm::aocl)
