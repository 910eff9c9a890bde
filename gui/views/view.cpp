#include "gui/views/view.hpp"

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

}  // namespace warpchalk::gui
