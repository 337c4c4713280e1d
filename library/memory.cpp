#include "library/memory.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <list>

#include "library/failure.hpp"
#include "library/per_device.hpp"

namespace wavegemm::library {
namespace {

/// The device's default pool returns its memory to the system at every synchronisation, so the library has its own.
hipMemPool_t make_pool(int device) {
    const RelaxedCapture relaxed;
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    properties.location.id = device;
    hipMemPool_t pool = nullptr;
    check_hip(hipMemPoolCreate(&pool, &properties), "create a memory pool");
    std::uint64_t kept_bytes = std::uint64_t{256} << 20;
    check_hip(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &kept_bytes), "set up a memory pool");
    return pool;
}

/// A kernel does the copying, because a turn on the copy engine and back costs the stream several launches' time.
hipError_t deliver(const Gpu& gpu, Parcel& parcel, hipStream_t stream) {
    const auto workgroups =
        device::ceil_div<std::size_t>(parcel.bytes, std::size_t{support_threads} * device::chunk_bytes);
    return gpu.kernels->deliver(&parcel, {static_cast<std::uint32_t>(workgroups), support_threads, 0}, stream);
}

/// Pinned buffers from which copies run. Each is reused once its last copy has finished. No HIP call is made under the
/// lock, so threads do not wait for each other.
class PinnedBuffers {
public:
    static constexpr std::size_t largest_bytes = 4 << 20;

    /// False if the buffers have reached their limit and none that fits is free.
    bool copy(const Gpu& gpu, std::byte* to, std::span<const std::byte> bytes, hipStream_t stream) {
        Buffers taken = take(std::bit_ceil(std::max(bytes.size(), smallest_bytes)));
        if (taken.empty()) return false;
        std::memcpy(taken.front().memory, bytes.data(), bytes.size());
        Parcel parcel{.to = to, .from = static_cast<const std::byte*>(taken.front().memory), .bytes = bytes.size()};
        hipError_t status = deliver(gpu, parcel, stream);
        if (status == hipSuccess) status = hipEventRecord(taken.front().copied, stream);
        {
            const std::scoped_lock lock(mutex_);
            buffers_.splice(buffers_.end(), taken);
        }
        check_hip(status, "copy a call's tables to the device");
        return true;
    }

private:
    static constexpr std::size_t smallest_bytes = 64 << 10, total_limit = 512 << 20;

    struct Buffer {
        void* memory;
        std::size_t bytes;
        hipEvent_t copied;
    };
    using Buffers = std::list<Buffer>;

    Buffers take(std::size_t bytes) {
        const RelaxedCapture relaxed;
        Buffers taken;
        {
            // The list is in order of use, so the first of a size is the likeliest to be free.
            const std::scoped_lock lock(mutex_);
            const auto oldest = std::ranges::find(buffers_, bytes, &Buffer::bytes);
            if (oldest != buffers_.end()) taken.splice(taken.end(), buffers_, oldest);
        }
        if (!taken.empty()) {
            if (hipEventQuery(taken.front().copied) == hipSuccess) return taken;
            const std::scoped_lock lock(mutex_);
            buffers_.splice(buffers_.begin(), taken);
        }
        if (total_bytes_ >= total_limit) return taken;

        Buffer& fresh = taken.emplace_back(Buffer{.memory = nullptr, .bytes = bytes, .copied = nullptr});
        check_hip(hipEventCreateWithFlags(&fresh.copied, hipEventDisableTiming), "create an event");
        const hipError_t status = hipHostMalloc(&fresh.memory, bytes, hipHostMallocDefault);
        if (status != hipSuccess) static_cast<void>(hipEventDestroy(fresh.copied));
        check_hip(status, "allocate pinned memory");
        total_bytes_ += bytes;
        return taken;
    }

    std::mutex mutex_;
    Buffers buffers_;
    std::atomic<std::size_t> total_bytes_ = 0;
};

void deliver_as_arguments(const Gpu& gpu, std::byte* to, std::span<const std::byte> bytes, hipStream_t stream) {
    Parcel parcel{};
    for (std::size_t done = 0; done < bytes.size(); done += sizeof parcel.content) {
        parcel.to = to + done;
        parcel.bytes = std::min(bytes.size() - done, sizeof parcel.content);
        std::memcpy(parcel.content.data(), bytes.data() + done, parcel.bytes);
        check_hip(deliver(gpu, parcel, stream), "copy a call's tables to the device");
    }
}

}  // namespace

StreamMemory allocate_on_stream(const Gpu& gpu, std::size_t bytes, hipStream_t stream) {
    static PerDevice<hipMemPool_t> pools;
    hipMemPool_t pool = pools.get(gpu.index, [&] { return make_pool(gpu.index); });
    void* memory = nullptr;
    check_hip(hipMallocFromPoolAsync(&memory, bytes, pool, stream), "allocate device memory for a run");
    return {static_cast<std::byte*>(memory), FreeOnStream{stream}};
}

void FreeWhenIdle::operator()(std::byte* memory) const {
    const RelaxedCapture relaxed;
    static_cast<void>(hipFree(memory));
}

ConstantMemory make_constant(std::span<const std::byte> bytes) {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    check_hip(hipMalloc(&memory, bytes.size()), "allocate device memory for a plan");
    ConstantMemory constant(static_cast<std::byte*>(memory));

    // A stream of its own waits for this copy alone, and not for the caller's work.
    hipStream_t stream = nullptr;
    check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "create a stream");
    hipError_t status = hipMemcpyAsync(memory, bytes.data(), bytes.size(), hipMemcpyHostToDevice, stream);
    if (status == hipSuccess) status = hipStreamSynchronize(stream);
    static_cast<void>(hipStreamDestroy(stream));
    check_hip(status, "copy a plan to the device");
    return constant;
}

bool is_capturing(hipStream_t stream) {
    hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
    check_hip(hipStreamIsCapturing(stream, &capture), "query the stream");
    return capture != hipStreamCaptureStatusNone;
}

void upload(const Gpu& gpu, std::byte* to, std::span<const std::byte> bytes, hipStream_t stream) {
    if (bytes.size() <= sizeof(Parcel::content) || is_capturing(stream)) {
        deliver_as_arguments(gpu, to, bytes, stream);
        return;
    }
    static PerDevice<PinnedBuffers> of_devices;
    PinnedBuffers& pinned = of_devices.get(gpu.index, [] { return PinnedBuffers{}; });
    // The device fetches one piece while the host fills the next, and a few buffers serve a table of any size.
    for (std::size_t done = 0; done < bytes.size(); done += PinnedBuffers::largest_bytes) {
        const auto piece = bytes.subspan(done, std::min(bytes.size() - done, PinnedBuffers::largest_bytes));
        if (!pinned.copy(gpu, to + done, piece, stream)) deliver_as_arguments(gpu, to + done, piece, stream);
    }
}

}  // namespace wavegemm::library
