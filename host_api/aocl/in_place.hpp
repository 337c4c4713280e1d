// The short way through an AOCL-DLP call, which nearly every call on device memory takes.
#pragma once

#include "host_api/aocl/call.hpp"
#include "host_api/aocl/execute.hpp"

namespace wavegemm::aocl {

/// Runs the call in one pass over its arguments, if its groups are valid, plainly independent and all in device memory.
/// Otherwise it enqueues nothing, and returns false. It overwrites `block`.
bool run_in_place(const Types& types, const Arguments& x, Call& block, Ordering ordering);

}  // namespace wavegemm::aocl
