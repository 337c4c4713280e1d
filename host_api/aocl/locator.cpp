#include "host_api/aocl/locator.hpp"

#include "host_api/aocl/fault.hpp"
#include "library/failure.hpp"

namespace wavegemm::aocl {
namespace {

/// HIP renamed this field in ROCm 6, and CUDA has no isManaged.
template <class Attributes>
auto memory_type(const Attributes& attributes) {
    if constexpr (requires { attributes.type; }) {
        return attributes.type;
    } else {
        return attributes.memoryType;
    }
}

template <class Attributes>
bool is_managed(const Attributes& attributes) {
    if constexpr (requires { attributes.isManaged; }) {
        return attributes.isManaged != 0;
    } else {
        return attributes.type == decltype(attributes.type)(3);  // cudaMemoryTypeManaged
    }
}

}  // namespace

bool Locator::look_up(const void* address) {
    const auto known = by_end_.upper_bound(reinterpret_cast<std::uintptr_t>(address));
    if (known != by_end_.end() && known->second.holds(address)) {
        recent_[next_++ % recent_.size()] = known->second;
        return true;
    }

    hipPointerAttribute_t attributes{};
    const hipError_t status = hipPointerGetAttributes(&attributes, address);
    if (status == hipErrorInvalidValue) {  // how older runtimes say "plain host memory"
        static_cast<void>(hipGetLastError());
        return false;
    }
    library::check_hip(status, "look up a pointer");
    if (!is_managed(attributes)) {
        if (memory_type(attributes) != hipMemoryTypeDevice) return false;
        if (attributes.device != device_) {
            throw Misplaced{
                {DLP_CLSC_FAILURE, library::text("an operand is in the memory of device ", attributes.device,
                                                 ", and the current device is ", device_)}};
        }
    }

    hipDeviceptr_t base = nullptr;
    std::size_t bytes = 0;
    if (hipMemGetAddressRange(&base, &bytes, const_cast<void*>(address)) == hipSuccess) {
        const Allocation found{reinterpret_cast<std::uintptr_t>(base), bytes};
        by_end_[found.base + bytes] = recent_[next_++ % recent_.size()] = found;
    } else {
        static_cast<void>(hipGetLastError());  // memory that a graph will allocate has no range yet
    }
    return true;
}

}  // namespace wavegemm::aocl
