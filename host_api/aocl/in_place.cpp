#include "host_api/aocl/in_place.hpp"

#include "host_api/aocl/locator.hpp"
#include "host_api/aocl/phases.hpp"
#include "host_api/native/check.hpp"
#include "host_api/native/loaded_call.hpp"

namespace wavegemm::aocl {
namespace {

[[gnu::flatten]] bool load(const Types& types, const Arguments& x, Call& block, host::LoadedCall& call) {
    Locator locator;
    PlainOrder order;
    const auto in_place = [&](const Addresses& addresses, const Range& range, bool written) {
        return (x.group_count == 1 || order.admits(range, written)) && locator.all_on_device(addresses, range);
    };
    for (Cursor next; next.group < x.group_count;) {
        translate(types, x, next, host::LoadedCall::block_size, block);
        if (block.fault) return false;
        call.add(block.groups);
        if (!all_operands(block.groups, in_place)) return false;
    }
    return true;
}

}  // namespace

bool run_in_place(const Types& types, const Arguments& x, Call& block, Ordering ordering) {
    host::LoadedCall call(x.group_count);
    // The long way finds the same fault again, after it has run the groups before the one to blame.
    try {
        if (!load(types, x, block, call)) return false;
    } catch (const host::Refusal&) {
        return false;
    } catch (const Misplaced&) {
        return false;
    }
    if (call.batch().problems().empty()) return true;
    enqueue(call, ordering);
    finish(ordering);
    return true;
}

}  // namespace wavegemm::aocl
