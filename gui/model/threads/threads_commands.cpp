#include "gui/model/threads/threads_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gui/model/session/navigation.hpp"
#include "gui/model/threads/threads_model.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

template <typename Option, std::size_t count>
std::string name_after(Option option, const std::array<std::string_view, count>& names) {
    return std::string(names[(static_cast<std::size_t>(option) + 1) % count]);
}

}  // namespace

void SetShown::operator()(Session& session) const {
    try {
        check_show({{key, value}});
    } catch (const InputError& error) {
        session.notice = error.what();
        return;
    }
    session.show[key] = value;
    if (value.empty() || value == "auto") session.show.erase(key);
}

void ZoomTo::operator()(Session& session) const {
    if (session.moment.launch == nullptr) return;
    if (on) Follow{on}(session);
    const float within = std::clamp(zoom, 0.0F, static_cast<float>(ZoomLevel::thread));
    const bool named = std::abs(within - std::round(within)) < 0.01F;
    session.show["zoom"] =
        named ? std::string(zoom_names[static_cast<std::size_t>(std::lround(within))]) : fmt::format("{:.2f}", within);
    session.show.erase("picture");
    session.show.erase("around");
    session.show.erase("span");
    // The row picture is of the step's warp, so the step must come to the thread that was zoomed in on.
    const Moment& moment = session.moment;
    const bool in_sight = moment.blocks_on_stage().holds(moment.chosen.block) &&
                          (moment.launch->block.count() <= most_threads_on_stage || moment.chosen_lane());
    if (threads_zoom(session).row && !in_sight) GoToWarp{warp_of(*moment.launch, moment.chosen)}(session);
}

void ZoomBy::operator()(Session& session) const {
    if (session.moment.launch == nullptr) return;
    const ThreadsZoom now = threads_zoom(session);
    const float from = now.row ? static_cast<float>(now.level) : now.zoom;
    ZoomTo{(levels > 0 ? std::floor(from) : std::ceil(from)) + static_cast<float>(levels)}(session);
}

void next_colouring(Session& session) {
    session.show["colour"] = name_after(show_options(session.show).colouring, colouring_names);
}

void next_picture(Session& session) {
    session.show["picture"] = name_after(show_options(session.show).picture, picture_names);
}

void next_width(Session& session) {
    if (session.moment.launch == nullptr) return;
    u64 count = 0;
    for (const inspect::Array& array : named_arrays(session))
        count = std::max(count, array.bytes / array.element_size(4));
    const std::vector<u64> widths = likely_widths(*session.moment.launch, count);
    ByArray now = show_options(session.show).widths;
    const auto next = std::ranges::upper_bound(widths, now[""]);
    SetShown{"width", next == widths.end() ? "auto" : std::to_string(*next)}(session);
    session.notice = next == widths.end() ? "Arrays have their own shapes." : fmt::format("Arrays are {} wide.", *next);
}

void SetForArray::operator()(Session& session) const {
    const ShowOptions options = stage_options(session);
    ByArray numbers = key == "width"    ? options.widths
                      : key == "height" ? options.heights
                      : key == "image"  ? options.images
                      : key == "span"   ? options.spans
                                        : options.around;
    numbers.erase(array);
    if (number) numbers[array] = *number;
    SetShown{key, by_array_text(numbers)}(session);
}

void LookAt::operator()(Session& session) const {
    SetForArray{"around", array, around}(session);
    SetForArray{"span", array, span}(session);
    // A row has only the cells that its threads use.
    if ((around || span) && session.moment.launch != nullptr && threads_zoom(session).row)
        session.show["zoom"] = "block";
}

void PlaceArray::operator()(Session& session) const {
    ShowOptions options = stage_options(session);
    std::erase(options.pinned, array);
    std::erase(options.hidden, array);
    if (as != As::usual) (as == As::pinned ? options.pinned : options.hidden).push_back(array);
    SetShown{"pin", fmt::to_string(fmt::join(options.pinned, ", "))}(session);
    SetShown{"hide", fmt::to_string(fmt::join(options.hidden, ", "))}(session);
}

void toggle_images(Session& session) {
    SetShown{"image", session.show.contains("image") ? "" : "1"}(session);
}

void reset_arrays(Session& session) {
    for (const char* key : {"pin", "hide", "order", "width", "height", "around", "span", "image"})
        session.show.erase(key);
}

void GoToNeighbourLaunch::operator()(Session& session) const {
    if (session.moment.launch == nullptr) return;
    const u32 index = session.moment.launch->index + static_cast<u32>(by);
    if (index >= session.run->replay.launches().size()) {
        session.notice = by > 0 ? "This is the last launch." : "This is the first launch.";
        return;
    }
    GoToLaunch{index}(session);
}

}  // namespace warpchalk::gui
