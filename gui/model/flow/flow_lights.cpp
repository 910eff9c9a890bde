#include "gui/model/flow/flow_lights.hpp"

#include <algorithm>

#include "gui/model/flow/value_words.hpp"

namespace warpchalk::gui {
namespace {

struct LatestLights {
    TrailStop focus;
    std::shared_ptr<const FlowLights> lights;
};

FlowLights lights_of(ValueRef focus, const Replay& replay) {
    FlowLights lights{inputs_sentence(focus, replay)};
    for (const ValueRef value : ancestry(focus)) {
        if (value->kind == TracedValue::Kind::cell)
            lights.cells.push_back(
                {value->block, value->address, value->width, value == focus ? Light::followed : Light::source});
        if (value->maker == TracedValue::Maker::thread) lights.threads.emplace(value->made.launch, value->made.thread);
    }
    std::ranges::sort(lights.cells);
    lights.cells.erase(std::unique(lights.cells.begin(), lights.cells.end()), lights.cells.end());
    if (focus->maker == TracedValue::Maker::thread) lights.maker = {focus->made.launch, focus->made.thread};
    return lights;
}

}  // namespace

Light FlowLights::of_cell(Address address, u64 bytes, u64 block) const {
    if (space_of(address) != Space::shared) block = 0;
    Light light = Light::none;
    const LitCell earliest{block, address - std::min<u64>(address, widest_traced_cell)};
    for (auto cell = std::ranges::lower_bound(cells, earliest);
         cell != cells.end() && cell->block == block && cell->address < address + bytes; ++cell)
        if (cell->address + cell->width > address) light = std::max(light, cell->light);
    return light;
}

Light FlowLights::of_thread(u32 launch, ThreadId thread) const {
    if (maker == std::pair(launch, thread)) return Light::followed;
    return threads.contains({launch, thread}) ? Light::source : Light::none;
}

bool FlowLights::in_blocks(u32 launch, u64 first, u64 last) const {
    const auto found = threads.lower_bound({launch, ThreadId{first, 0}});
    return found != threads.end() && found->first == launch && found->second.block <= last;
}

std::shared_ptr<const FlowLights> flow_lights(const Session& session) {
    const Trail& trail = held_trail(session);
    if (trail.empty()) return nullptr;
    LatestLights& latest = session.run->cache<LatestLights>();
    if (!latest.lights || latest.focus.value() != trail.back().value())
        latest = {trail.back(),
                  std::make_shared<const FlowLights>(lights_of(trail.back().value(), session.run->replay))};
    return latest.lights;
}

}  // namespace warpchalk::gui
