# What `cmake --install` puts where find_package(wavegemm) finds it.
include(CMakePackageConfigHelpers)
set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/wavegemm")

configure_package_config_file(cmake/wavegemm-config.cmake.in wavegemm-config.cmake INSTALL_DESTINATION "${package_directory}")
write_basic_package_version_file(wavegemm-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT wavegemm NAMESPACE wavegemm:: FILE wavegemm-targets.cmake DESTINATION "${package_directory}")
install(FILES
    "${PROJECT_BINARY_DIR}/wavegemm-config.cmake" "${PROJECT_BINARY_DIR}/wavegemm-config-version.cmake"
    cmake/wavegemm-hip.cmake
    DESTINATION "${package_directory}")
