#include "cuda/runtime/clock/thread_time.hpp"

#include <algorithm>

namespace warpchalk::runtime {
namespace {

// The simulator leaves the caches cold, so the few instructions between two calls take a time that is neither steady
// nor the program's. The model's cost of a call stands for them.
constexpr double shortest_beside_call = 100e-6;
// Programs also time their host code with events.
constexpr double shortest_between_records = 10e-6;
// Linux's own part of a trap, in multiples of the quickest so far.
constexpr double traps_overhead = 2;
constexpr double shortest_trap = 0.5e-6;  // Anything less lies between two parts of one.

double shortest_counted(Border from, Border to) {
    if (from == Border::event_record && to == Border::event_record) return shortest_between_records;
    const auto is_call = [](Border border) { return border == Border::call || border == Border::event_record; };
    return is_call(from) || is_call(to) ? shortest_beside_call : 0;
}

}  // namespace

void ThreadTime::start(const Times& shown, const Usage& now) {
    shown_ = shown;
    usage_ = now;
}

void ThreadTime::begin_stretch(Border border, const Usage& now) {
    border_ = border;
    usage_ = now;
}

void ThreadTime::end_stretch(Border border, const Usage& now, double latest) {
    const bool blocked = now.blockings != usage_.blockings;
    const double wall = std::max(now.wall - usage_.wall, 0.0);
    const double cpu = std::max(now.thread_cpu - usage_.thread_cpu, 0.0);
    // Time in which other programs had the core is not this one's.
    const double own = blocked ? wall : std::min(wall, cpu);
    if (border == Border::trap && border_ == Border::trap && own >= shortest_trap)
        quickest_trap_ = std::min(quickest_trap_, own);
    const double overhead =
        border == Border::trap && quickest_trap_ < shortest_beside_call ? traps_overhead * quickest_trap_ : 0;
    if (own >= std::max(shortest_counted(border_, border), overhead)) {
        shown_.wall += own - overhead;
        shown_.thread_cpu += std::max(cpu - overhead, 0.0);
        shown_.process_cpu += std::max(now.process_cpu - usage_.process_cpu - overhead, 0.0);
    }
    if (blocked) shown_.wall = std::max(shown_.wall, latest);
    begin_stretch(border, now);
}

void ThreadTime::pass(double seconds) {
    shown_.wall += seconds;
    shown_.thread_cpu += seconds;
    shown_.process_cpu += seconds;
}

}  // namespace warpchalk::runtime
