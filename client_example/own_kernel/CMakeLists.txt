cmake_minimum_required(VERSION 3.25)
project(own_kernel LANGUAGES CXX)

if(NOT TARGET wavegemm::device_ops)
    find_package(wavegemm REQUIRED)
endif()
wavegemm_enable_hip()

add_executable(own_kernel)
wavegemm_hip_sources(own_kernel own_kernel.hip)
target_link_libraries(own_kernel PRIVATE wavegemm::device_ops)
