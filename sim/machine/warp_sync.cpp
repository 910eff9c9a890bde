#include "sim/machine/warp_sync.hpp"

#include "sim/machine/flow.hpp"

namespace warpchalk {
namespace {

const Op& collective_of(const Path& path, const Execution& execution) {
    return execution.kernel().ops[path.pc - 1];
}

[[gnu::always_inline]] inline void finish_collective(const Op& op, Registers registers, LaneMask lanes, LaneMask named,
                                                     const Exchange& exchange, Execution& execution) {
    const auto& collective = op.data_as<Collective>();
    const WarpView view = execution.view(op);
    const auto sources = [&](u32 lane) {
        return exchange.present & (collective.sources ? collective.sources(op, registers, lane) : exchange.masks[lane]);
    };
    const bool orders_memory = collective.brings == Collective::Brings::nothing;
    const WarpSync sync{lanes, exchange.present, named, exchange.masks, orders_memory, exchange.values, sources};
    execution.notify(Observer::synchronisation, [&](Observer& observer) { observer.on_warp_sync(view, sync); });
    collective.finish(op, registers, lanes, exchange, execution);
}

// Completes the operation of the waiting paths that have lanes in `group`.
void complete_group(LaneMask group, Execution& execution) {
    Warp& warp = execution.warp();
    const Op& current = execution.current_op();
    const u32 current_frame = execution.current_frame();
    Exchange exchange;
    warp.for_each_path([&](const Path& path) {
        if ((path.lanes & group) == 0) return;
        const auto& collective = collective_of(path, execution).data_as<Collective>();
        collective.bring(collective, warp.registers_of(path.frame), path.lanes, exchange);
    });
    warp.for_each_path([&](Path& path) {
        if ((path.lanes & group) == 0) return;
        execution.look_from(path.frame);
        finish_collective(collective_of(path, execution), warp.registers_of(path.frame), path.lanes, path.named,
                          exchange, execution);
        path.wait = Wait::none;
    });
    execution.look_from(current_frame);
    execution.view(current);
    warp.merge_paths();
}

// The lanes that `start` waits for, directly or through others that wait at the same kind of operation.
struct Rendezvous {
    LaneMask present = 0;
    LaneMask needed = 0;
};

Rendezvous rendezvous_of(const Path& start, Execution& execution) {
    Warp& warp = execution.warp();
    const Collective::Finish finish = collective_of(start, execution).data_as<Collective>().finish;
    Rendezvous meeting{start.lanes, start.named & warp.live};
    for (LaneMask before = 0; before != meeting.present;) {
        before = meeting.present;
        warp.for_each_path([&](const Path& path) {
            if (path.wait != Wait::warp_sync || (path.lanes & meeting.needed) == 0) return;
            if (collective_of(path, execution).data_as<Collective>().finish != finish) return;
            meeting.present |= path.lanes;
            meeting.needed |= path.named & warp.live;
        });
    }
    return meeting;
}

}  // namespace

void arrive_at_collective(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    Warp& warp = execution.warp();
    const auto& collective = op.data_as<Collective>();
    Exchange exchange;
    const LaneMask named = collective.bring(collective, registers, active, exchange) & warp.live;
    if ((named & ~active) == 0) {
        finish_collective(op, registers, active, named, exchange, execution);
        return;
    }
    execution.view(op);
    narrow_path(op, active, execution);
    warp.path.wait = Wait::warp_sync;
    warp.path.named = named;
    complete_warp_syncs(execution);
}

void complete_warp_syncs(Execution& execution) {
    while (true) {
        LaneMask group = 0;
        execution.warp().for_each_path([&](const Path& path) {
            if (group != 0 || path.wait != Wait::warp_sync) return;
            const Rendezvous meeting = rendezvous_of(path, execution);
            if ((meeting.needed & ~meeting.present) == 0) group = meeting.present;
        });
        if (group == 0) return;
        complete_group(group, execution);
    }
}

bool give_up_on_absent_lanes(Execution& execution) {
    const Path* earliest = nullptr;
    execution.warp().for_each_path([&](const Path& path) {
        if (path.wait == Wait::warp_sync && (earliest == nullptr || path.pc < earliest->pc)) earliest = &path;
    });
    if (earliest == nullptr) return false;
    complete_group(rendezvous_of(*earliest, execution).present, execution);
    return true;
}

}  // namespace warpchalk
