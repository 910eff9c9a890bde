#include "sim/machine/warp_sync.hpp"

#include <algorithm>

#include "sim/machine/flow.hpp"

namespace warpchalk {
namespace {

const Op& collective_of(const Path& path, const Execution& execution) {
    return execution.kernel().ops[path.pc - 1];
}

void bring(const Collective& collective, Registers registers, LaneMask lanes, Exchange& exchange) {
    exchange.present |= lanes;
    if (lanes == first_lanes(Exchange::lanes) && collective.brings == Collective::Brings::cell32) {
        std::copy_n(registers.cells<u32>(collective.mask), Exchange::lanes, exchange.masks.begin());
        std::copy_n(registers.cells<u32>(collective.value), Exchange::lanes, exchange.values.begin());
        return;
    }
    for (const u32 lane : Lanes{lanes}) {
        exchange.masks[lane] = registers.cells<u32>(collective.mask)[lane];
        switch (collective.brings) {
            case Collective::Brings::nothing:
                break;
            case Collective::Brings::predicate:
                exchange.values[lane] = has_lane(registers.predicate(collective.value), lane) ? 1 : 0;
                break;
            case Collective::Brings::negated_predicate:
                exchange.values[lane] = has_lane(registers.predicate(collective.value), lane) ? 0 : 1;
                break;
            case Collective::Brings::cell32:
                exchange.values[lane] = registers.cells<u32>(collective.value)[lane];
                break;
            case Collective::Brings::cell64:
                exchange.values[lane] = registers.cells<u64>(collective.value)[lane];
                break;
        }
    }
}

void finish_collective(const Op& op, u32 frame, LaneMask lanes, LaneMask named, const Exchange& exchange,
                       Execution& execution) {
    const auto& collective = op.data_as<Collective>();
    const WarpView view = execution.view(op);
    const Registers registers = execution.warp().registers_of(frame);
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
        if ((path.lanes & group) != 0)
            bring(collective_of(path, execution).data_as<Collective>(), warp.registers_of(path.frame), path.lanes,
                  exchange);
    });
    warp.for_each_path([&](Path& path) {
        if ((path.lanes & group) == 0) return;
        execution.look_from(path.frame);
        finish_collective(collective_of(path, execution), path.frame, path.lanes, path.named, exchange, execution);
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
    bring(collective, registers, active, exchange);
    LaneMask named = 0;
    for (const u32 mask : exchange.masks) named |= mask;
    named &= warp.live;
    if ((named & ~active) == 0) {
        finish_collective(op, warp.path.frame, active, named, exchange, execution);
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
