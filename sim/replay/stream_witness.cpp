#include "sim/replay/stream_witness.hpp"

#include <algorithm>
#include <bit>

#include "sim/analysis/common/array_words.hpp"
#include "sim/base/error.hpp"
#include "sim/device/runner.hpp"
#include "sim/model/settings_overrides.hpp"
#include "sim/source/host_code.hpp"

namespace warpchalk {
namespace {

using EventOrder = std::vector<const HostEvent*>;

// By which a recording is told of the bytes that the host has put into managed or pinned memory.
bool tells_host_bytes(const HostEvent& event, Address address) {
    const auto* copy = std::get_if<host::CopyIn>(&event.action);
    return copy != nullptr && !event.is_operation() && address - copy->to < copy->bytes.view.size();
}

class Overtaking {
public:
    Overtaking(const Recording& recording, const RunControl& control, const Finding& finding)
        : recording_(recording),
          control_(control),
          missing_(*finding.missing_wait),
          frees_(finding.kind == FindingKind::use_after_free) {
        u64 operations = 0;
        for (const HostEvent& event : recording.events) {
            if (!event.is_operation()) continue;
            if (operations == missing_.earlier.operation) earlier_ = &event;
            if (operations++ == missing_.later.operation) later_ = &event;
        }
    }

    Witness witness() const {
        // A launch that was set aside may meet an operation that was issued after it.
        if (earlier_ == nullptr || later_ == nullptr || earlier_ > later_) return {};
        const std::optional<std::string> as_issued = value_in(order_as_issued());
        const std::optional<std::string> overtaken = value_in(order_overtaken());
        if (!as_issued || !overtaken) return {};
        if (as_issued == overtaken) return {.schedules_tried = 2};
        const u64 seed = recording_.settings.seed;
        return {2, missing_.element, {{"as-issued", seed, *as_issued}, {"overtaken", seed, *overtaken}}};
    }

private:
    EventOrder order_as_issued() const {
        EventOrder order;
        for (const HostEvent* event = recording_.events.data(); event <= later_; ++event) order.push_back(event);
        add_host_write(order);
        return order;
    }

    // The earlier operation's stream is held up, and with it all that waits for it.
    EventOrder order_overtaken() const {
        EventOrder order;
        order::Timelines timelines;
        std::optional<order::Stamp> held;
        for (const HostEvent* event = recording_.events.data(); event < later_; ++event) {
            timelines.apply(*event);
            if (event == earlier_) held = {event->stream, timelines.streams()[event->stream].time};
            const bool waits = held && event->stream != no_stream && timelines.knows({event->stream}, *held);
            if (!waits && !(held && tells_host_bytes(*event, missing_.address))) order.push_back(event);
        }
        order.push_back(later_);
        add_host_write(order);
        order.push_back(earlier_);
        return order;
    }

    // What the host wrote is recorded only when the device next uses it.
    void add_host_write(EventOrder& order) const {
        if (!std::holds_alternative<host::Access>(later_->action) || !missing_.later.writes) return;
        const HostEvent* end = recording_.events.data() + recording_.events.size();
        const HostEvent* write = std::find_if(
            later_, end, [&](const HostEvent& event) { return tells_host_bytes(event, missing_.address); });
        if (write != end) order.push_back(write);
    }

    const HostEvent* reader() const {
        if (!missing_.later.writes || std::holds_alternative<host::Allocate>(earlier_->action)) return later_;
        return frees_ || !missing_.earlier.writes ? earlier_ : nullptr;
    }

    // Empty if the run does not get that far.
    std::optional<std::string> value_in(const EventOrder& order) const {
        Runner runner(SettingsOverrides{.checks = Checks::bounds}.over(recording_.settings), control_);
        try {
            for (const HostEvent* event : order) {
                if (event == reader()) break;
                const auto* out = std::get_if<host::CopyOut>(&event->action);
                const bool lands = out != nullptr && out->to != 0;
                if (ends_run(runner.apply(lands ? HostEvent{host::CopyWithin{out->to, out->from, out->size}} : *event)))
                    return std::nullopt;
            }
            return value_now(runner.device());
        } catch (const InputError&) {
            return std::nullopt;  // Another race has a part in it.
        }
    }

    std::string value_now(const Device& device) const {
        const std::optional<Region> region = device.memory().region_holding(missing_.address, 1);
        if (!region) return frees_ ? "freed memory" : "no memory";
        const Allocation& allocation = device.memory().allocations()[region->id];
        inspect::Array array = inspect::describe_allocation(allocation);
        for (const HostEvent* event : {earlier_, later_}) {
            const auto* request = std::get_if<host::LaunchKernel>(&event->action);
            if (request == nullptr || array.element.size != 0) continue;
            const Launch launch{.kernel = &device.program(request->program).kernel(request->kernel),
                                .arguments = request->arguments};
            array = array_in(launch, *region, device.memory());
        }
        if (array.element.size == 0)
            array.element = inspect::declared_element(device.sources(), allocation.name).value_or(array.element);
        const u32 width = std::clamp<u32>(inspect::type_at(array, missing_.address, 1).size, 1, sizeof(u64));
        const Address address = missing_.address - missing_.address % std::bit_floor(width);
        std::vector<std::byte> bytes(std::bit_floor(width));
        device.memory().read(address, bytes);
        return inspect::value_text(array, address, bytes);
    }

    const Recording& recording_;
    const RunControl& control_;
    const MissingWait& missing_;
    bool frees_;
    const HostEvent* earlier_ = nullptr;
    const HostEvent* later_ = nullptr;
};

}  // namespace

Witness witness_of_missing_wait(const Recording& recording, const RunControl& control, const Finding& finding) {
    return Overtaking(recording, control, finding).witness();
}

}  // namespace warpchalk
