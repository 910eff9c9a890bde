// Asking for the time between two events before the later one has been waited for.
#include <fmt/format.h>

#include "cuda/runtime/mistakes/mistakes.hpp"

namespace warpchalk::runtime {

void check_event_has_happened(CUevent_st& event) {
    constexpr u32 lines_looked_at = 4;
    if (current_stream() != no_stream || session().simulation().has_waited_for(event.id, current_thread())) return;
    const SourceLine where = current_site().where();
    // A program that is ready for the failure uses the call as a query.
    if (session().sources().code_at(where).lines(where.line, where.line + lines_looked_at).has("cudaErrorNotReady"))
        return wait_for_event(event);
    session().report(
        {.kind = FindingKind::bad_call,
         .message = fmt::format("cudaEventElapsedTime asks for the time of {} before the host has waited for it. On a "
                                "GPU the call then fails with cudaErrorNotReady, and leaves the time unset.",
                                event.name.empty() ? "an event" : fmt::format("event `{}`", event.name)),
         .advice = fmt::format("Call cudaEventSynchronize{} first.", event.name.empty() ? "" : "(" + event.name + ")"),
         .related = {{event.recorded_at, "this only puts the event into its stream, and returns at once."}}},
        current_site());
}

}  // namespace warpchalk::runtime
