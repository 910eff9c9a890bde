#include "cuda/runtime/context/pending_pages.hpp"

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/host/issuer.hpp"

namespace warpchalk::runtime {

void PendingPages::update() {
    if (session().watch().empty()) return;
    session().note_threads();
    const Simulation& simulation = session().simulation();
    const View view{simulation.order_changes(), context().backlog.changes(), current_stream(), current_thread()};
    if (std::exchange(view_, view) == view) return;
    std::vector<PendingBytes> pages = simulation.pending_for_host(view.stream, view.thread);
    std::ranges::copy(context().backlog.polled_pages(), std::back_inserter(pages));
    if (!session().watch().set_pending(std::move(pages)))
        session().remark(
            "Work was pending on over 1,024 stretches of registered memory, so the host's use of some of it was not "
            "checked.");
}

}  // namespace warpchalk::runtime
