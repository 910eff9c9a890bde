#include "gui/model/debugging/value_highlights.hpp"

#include <algorithm>

#include "gui/model/debugging/value_trail.hpp"

namespace warpchalk::gui {
namespace {

struct LatestHighlights {
    TrailStop focus;
    std::shared_ptr<const ValueHighlights> lights;
};

ValueHighlights lights_of(ValueRef focus, const Replay& replay) {
    ValueHighlights lights{inputs_sentence(focus, replay)};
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

std::shared_ptr<const ValueHighlights> value_highlights(const Session& session) {
    const Trail& trail = session.held_value.trail;
    if (trail.empty()) return nullptr;
    LatestHighlights& latest = session.run->cache<LatestHighlights>();
    if (!latest.lights || latest.focus.value() != trail.back().value())
        latest = {trail.back(),
                  std::make_shared<const ValueHighlights>(lights_of(trail.back().value(), session.run->replay))};
    return latest.lights;
}

}  // namespace warpchalk::gui
