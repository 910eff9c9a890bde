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
    return lights;
}

}  // namespace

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
