// An element of a tensor core's product comes from a row of A, a column of B and the element of C, which lie in the
// registers of several lanes.

#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

// Asks about each register that holds a wanted element, once.
template <typename Wanted>
void ask_about_fragment(LaunchWalk& walk, const LoggedStep& step, const MatrixFragment& fragment, u32 user,
                        Wanted wanted) {
    for (const u32 lane : Lanes{step.lanes & first_lanes(matrix_lanes)}) {
        for (u32 element = 0; element < fragment.elements(); ++element) {
            if (!wanted(fragment.place(lane, element))) continue;
            LaneStep(walk, step, lane).ask_about(register_of(fragment, element), {{user}});
        }
    }
}

u32 add_partial_sum(LaunchWalk& walk, const LoggedStep& step, const LaneStep& lane, u32 element) {
    const OpInfo& info = walk.launch.kernel->info[step.pc];
    return walk.open.add({.kind = TracedValue::Kind::variable,
                          .maker = TracedValue::Maker::thread,
                          .made = lane.thread_step(),
                          .used = lane.thread_step(),
                          .address = element,
                          .name = std::string(info.name) + " sum"});
}

}  // namespace

Slot register_of(const MatrixFragment& fragment, u32 element) {
    return fragment.slots[element * fragment.element_bytes() / fragment.register_bytes()];
}

void ask_about_factors(LaunchWalk& walk, const LoggedStep& step, u32 lane, u32 sum) {
    using Place = MatrixFragment::Place;
    const MatrixProduct& product = *matrix_product(*walk.launch.kernel, step.pc);
    const Place made = product.d.place(lane, static_cast<u32>(walk.open.value(sum).address));
    ask_about_fragment(walk, step, product.a, sum, [&](Place place) { return place.row == made.row; });
    ask_about_fragment(walk, step, product.b, sum, [&](Place place) { return place.column == made.column; });
    ask_about_fragment(walk, step, product.c, sum,
                       [&](Place place) { return place.row == made.row && place.column == made.column; });
}

void undo_product(LaunchWalk& walk, const LoggedStep& step, LaneMask asked) {
    const MatrixFragment& result = matrix_product(*walk.launch.kernel, step.pc)->d;
    // All that it wrote is answered first, since it may have read the same registers.
    std::vector<std::pair<u32, u32>> sums;
    for (const u32 number : Lanes{asked}) {
        const LaneStep lane(walk, step, number);
        ValueUsers users;
        for (u32 element = 0; element < result.elements(); ++element) {
            // Two halves share a register, and so its users.
            if (element * result.element_bytes() % result.register_bytes() == 0)
                users = lane.take(register_of(result, element));
            if (users.empty()) continue;
            sums.emplace_back(number, add_partial_sum(walk, step, lane, element));
            walk.open.link(users, sums.back().second);
        }
    }
    for (const auto& [lane, sum] : sums) ask_about_factors(walk, step, lane, sum);
}

}  // namespace warpchalk
