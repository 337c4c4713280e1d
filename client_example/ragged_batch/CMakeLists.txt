cmake_minimum_required(VERSION 3.25)
project(ragged_batch LANGUAGES CXX)

if(NOT TARGET wavegemm::wavegemm)
    find_package(wavegemm REQUIRED)
endif()

add_executable(ragged_batch ragged_batch.cpp)
target_link_libraries(ragged_batch PRIVATE wavegemm::wavegemm)
