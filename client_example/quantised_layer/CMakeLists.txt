cmake_minimum_required(VERSION 3.25)
project(quantised_layer LANGUAGES CXX)

if(NOT TARGET wavegemm::wavegemm)
    find_package(wavegemm REQUIRED)
endif()

add_executable(quantised_layer quantised_layer.cpp)
target_link_libraries(quantised_layer PRIVATE wavegemm::wavegemm wavegemm::aocl)
