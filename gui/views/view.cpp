#include "gui/views/view.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk::gui {

std::span<const View> views() {
    static constexpr std::array all{
        View{"threads", "Threads", prepare_threads_view},
        View{"memory", "Memory", prepare_memory_view},
        View{"divergence", "Divergence", prepare_divergence_view},
        View{"host", "Host", prepare_host_view},
        View{"origin", "Origin", prepare_origin_view},
        View{"gpu", "Real GPU", prepare_gpu_view},
    };
    return all;
}

const View* find_view(std::string_view name) {
    const auto found = std::ranges::find(views(), name, &View::name);
    return found == views().end() ? nullptr : &*found;
}

Session open_checked_session(const Target& target, const Place& place) {
    if (place.view && find_view(*place.view) == nullptr) {
        std::vector<std::string> names;
        for (const View& view : views()) names.emplace_back(view.name);
        throw InputError(fmt::format("There is no view '{}'. {}", *place.view, suggestion(*place.view, names)));
    }
    return open_session(target, place);
}

}  // namespace warpchalk::gui
