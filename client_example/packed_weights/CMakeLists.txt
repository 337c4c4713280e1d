cmake_minimum_required(VERSION 3.25)
project(packed_weights LANGUAGES CXX)

if(NOT TARGET wavegemm::wavegemm)
    find_package(wavegemm REQUIRED)
endif()

add_executable(packed_weights packed_weights.cpp)
target_link_libraries(packed_weights PRIVATE wavegemm::wavegemm)
