#include "gui/model/threads/threads_scene.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/phrases.hpp"

namespace warpchalk::gui {
namespace {

void note_use(std::vector<ArrayUse>& uses, const ArrayUse& use) {
    for (ArrayUse& known : uses) {
        if (known.array != use.array || known.written != use.written) continue;
        const Position first = std::min(known.first, use.first);
        if (use.distance < known.distance) known = use;
        known.first = first;
        return;
    }
    uses.push_back(use);
}

}  // namespace

std::vector<ArrayUse> array_uses(const ThreadsScene& scene) {
    const Position now = scene.moment.position;
    std::vector<ArrayUse> uses;
    for (const auto& [id, warp] : scene.trace.warps) {
        for (const TracedAccess& access : warp.accesses) {
            const bool later = access.position > now;
            const std::tuple distance(id != scene.focus, id.block != scene.focus.block, later,
                                      later ? access.position - now : now - access.position);
            const inspect::Array* previous = nullptr;
            for (const LaneAccess& lane : access.lanes) {
                if (lane.array == nullptr || lane.array == previous) continue;
                previous = lane.array;
                note_use(uses, {lane.array, access.kind != AccessKind::load, &access, distance, access.position});
            }
        }
    }
    std::erase_if(uses, [&](const ArrayUse& use) { return scene.is_plumbing(*use.array); });
    std::ranges::stable_sort(uses, {}, &ArrayUse::distance);
    return uses;
}

std::string home_text(const ThreadsScene& scene, const inspect::Array& array, u64 block) {
    if (array.space == Space::shared && scene.launch.grid.count() > 1)
        return "shared memory of " + block_text(scene.launch, block);
    return fmt::format("{} memory", space_word(array.space));
}

}  // namespace warpchalk::gui
