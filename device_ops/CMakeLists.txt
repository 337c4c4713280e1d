# Installed under a prefix of its own, so that <ck/...> disturbs no Composable Kernel on the system.
set(installed_headers "${CMAKE_INSTALL_INCLUDEDIR}/wavegemm/device_ops")

add_library(wavegemm_device_ops INTERFACE)
add_library(wavegemm::device_ops ALIAS wavegemm_device_ops)
set_target_properties(wavegemm_device_ops PROPERTIES EXPORT_NAME device_ops)
target_include_directories(wavegemm_device_ops INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${installed_headers}>")
target_link_libraries(wavegemm_device_ops INTERFACE wavegemm::hip)
target_compile_features(wavegemm_device_ops INTERFACE cxx_std_20)

install(TARGETS wavegemm_device_ops EXPORT wavegemm)
install(DIRECTORY include/ DESTINATION "${installed_headers}")
