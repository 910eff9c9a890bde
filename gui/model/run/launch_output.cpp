#include "gui/model/run/launch_output.hpp"

#include <algorithm>

namespace warpchalk::gui {

std::size_t end_of_launch_output(const Replay& replay, u32 launch) {
    const std::vector<HostEvent>& events = replay.recording().events;
    const std::vector<LaunchSpan>& spans = replay.launches();
    const bool last = launch + 1 == spans.size();
    std::size_t end = last ? replay.output().size() : spans[launch + 1].output_before;
    if (!replay.report().launches[launch].finished) return end;
    for (std::size_t event = spans[launch].event; event < (last ? events.size() : spans[launch + 1].event); ++event) {
        if (const auto* output = std::get_if<host::Output>(&events[event].action))
            end -= std::min(end, output->text.size());
    }
    return std::max(end, spans[launch].output_before);
}

std::string drawable_line(std::string_view printed) {
    std::string line(printed);
    for (char& letter : line)
        if (static_cast<u8>(letter) < ' ') letter = ' ';
    return line;
}

}  // namespace warpchalk::gui
