#pragma once

#include <array>

#include "library/planner.hpp"

namespace wavegemm::library {

/// The schedules of one thread's latest calls. Programs repeat a few shapes on ever new pointers.
class ScheduleCache {
public:
    /// It is valid until the next call.
    const Schedule& schedule(std::span<const Problem> problems, const Gpu& gpu, const Settings& settings) {
        for (const Entry& entry : entries_) {
            if (entry.gpu == &gpu && entry.settings == settings && same_problems(entry.problems, problems))
                return entry.schedule;
        }
        Entry& oldest = entries_[next_++ % entries_.size()];
        oldest.gpu = nullptr;  // in case the rest throws
        planner_.plan(problems, gpu, settings, oldest.schedule);
        oldest.problems.assign(problems.begin(), problems.end());
        oldest.settings = settings;
        oldest.gpu = &gpu;
        return oldest.schedule;
    }

private:
    struct Entry {
        const Gpu* gpu = nullptr;
        Settings settings;
        std::vector<Problem> problems;
        Schedule schedule;
    };

    Planner planner_;
    std::array<Entry, 8> entries_;
    std::size_t next_ = 0;
};

}  // namespace wavegemm::library
