#include "library/gpu.hpp"

#include "library/failure.hpp"
#include "library/per_device.hpp"

namespace wavegemm::library {
namespace {

Gpu query(int index) {
    hipDeviceProp_t properties{};
    check_hip(hipGetDeviceProperties(&properties, index), "read the device's properties");
    const std::string name = properties.gcnArchName;
    const std::string target = name.substr(0, name.find(':'));

    const Kernels* kernels = find_kernels(target);
    if (kernels == nullptr) {
        throw Failure(Cause::no_kernels,
                      text("device ", index, " is a ", target, ", and this build has kernels only for ",
                           built_targets(), ": add ", target, " to GPU_TARGETS and rebuild"));
    }
    return {.index = index,
            .target = target,
            .architecture = device::architecture_of(target),
            .compute_units = properties.multiProcessorCount,
            .kernels = kernels};
}

}  // namespace

const Gpu& current_gpu() {
    static PerDevice<Gpu> gpus;
    int index = 0;
    if (const hipError_t status = hipGetDevice(&index); status != hipSuccess) {
        static_cast<void>(hipGetLastError());
        throw Failure(Cause::no_device, text("no GPU is available: ", hipGetErrorString(status)));
    }
    return gpus.get(index, [index] { return query(index); });
}

}  // namespace wavegemm::library
