// The cells that an asynchronous copy has yet to deliver. Memory has their values already, which no thread may rely on.
#include "gui/model/debugging/copy_log.hpp"
#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {

void mark_cells_in_flight(const ThreadsScene& scene, const ShownArray& shown, std::span<Cell> cells) {
    if (!shown.written || !scene.moment.step || scene.over() || !has_async_copies(*scene.launch.kernel)) return;
    for (Cell& cell : cells) {
        const u64 block = shown.array.space == Space::shared ? cell.block : scene.moment.warp.block;
        cell.in_flight = shown.holds(cell.index) &&
                         copy_log(scene.session, block).is_in_flight(shown.address(cell.index), shown.width);
        if (!cell.in_flight) continue;
        cell.value.clear();
        cell.exact += cell.exact.empty() ? "" : " once its copy lands";
    }
}

}  // namespace warpchalk::gui
