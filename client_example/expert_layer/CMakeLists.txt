cmake_minimum_required(VERSION 3.25)
project(expert_layer LANGUAGES CXX)

if(NOT TARGET wavegemm::wavegemm)
    find_package(wavegemm REQUIRED)
endif()
wavegemm_enable_hip()

add_library(expert_layer_parts STATIC layer.cpp model.cpp)
wavegemm_hip_sources(expert_layer_parts router.hip)
target_link_libraries(expert_layer_parts PUBLIC wavegemm::wavegemm)

add_executable(expert_layer main.cpp)
target_link_libraries(expert_layer PRIVATE expert_layer_parts)
