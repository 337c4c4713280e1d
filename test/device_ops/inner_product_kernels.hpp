#pragma once

#include <vector>

#include "wavegemm/wavegemm.h"

namespace wavegemm::test {

/// One combination of types that ck::inner_product takes.
struct InnerProductForm {
    wavegemm_type a, b;
    int length;
    /// Thread t adds the inner product of the t-th vectors of a and b to c[t].
    void (*launch)(const void* a, const void* b, void* c, int threads);
};

std::vector<InnerProductForm> inner_product_forms();

}  // namespace wavegemm::test
