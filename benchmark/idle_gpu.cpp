// Makes the emulated GPU accept work and do none, so that all the time of a call is the library's own.
#include "wavegemm/emulator/machine.hpp"

hipError_t wavegemm::emulator::launch(Kernel /*kernel*/,  // NOLINT(performance-unnecessary-value-param): as declared
                                      dim3 /*grid*/, dim3 /*block*/, std::size_t /*lds_bytes*/,
                                      hipStream_t /*stream*/) {
    return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t /*bytes*/, hipMemPool_t /*pool*/, hipStream_t /*stream*/) {
    *pointer = reinterpret_cast<void*>(4096);
    return hipSuccess;
}

hipError_t hipFreeAsync(void* /*pointer*/, hipStream_t /*stream*/) { return hipSuccess; }
