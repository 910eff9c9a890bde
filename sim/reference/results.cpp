#include "sim/reference/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "sim/base/error.hpp"
#include "sim/base/host_size.hpp"
#include "sim/inspect/kernel_names.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk::reference {
namespace {

constexpr std::size_t most_results = 32;
constexpr std::size_t most_launches_searched = 64;

// Those that began before the event.
std::span<const LaunchSpan> launches_before(const Replay& replay, std::size_t event) {
    const std::vector<LaunchSpan>& all = replay.stretches();
    return {all.begin(), std::ranges::lower_bound(all, event, {}, &LaunchSpan::event)};
}

class ResultFinder {
public:
    explicit ResultFinder(Replay& replay) : replay_(replay) {
        replay.seek(replay.end());
        allocations_ = replay.allocations();
        for (u32 id = 0; id < allocations_.size(); ++id) ids_[allocations_[id].address] = id;
    }

    void add_copies() {
        const std::vector<HostEvent>& events = replay_.recording().events;
        std::map<u32, std::size_t> latest;  // Of each allocation.
        for (std::size_t event = 0; event < events.size(); ++event) {
            const auto* copy = std::get_if<host::CopyOut>(&events[event].action);
            const std::optional<u32> id = copy != nullptr ? allocation_at(copy->from, copy->size) : std::nullopt;
            const std::span<const LaunchSpan> before = launches_before(replay_, event);
            if (!id || before.empty()) continue;
            const Result::Piece piece{copy->from, copy->size};
            const auto [place, is_first] = latest.try_emplace(*id);
            if (is_first || !join(results_[place->second], piece, before.back().steps.end)) {
                place->second = results_.size();
                results_.push_back({.array = {.id = *id}, .pieces = {piece}, .first_event = event, .was_copied = true});
            }
            results_[place->second].last_event = event;
            results_[place->second].position = before.back().steps.end;
        }
    }

    void add_those_left() {
        std::vector<bool> known(allocations_.size());
        for (const Result& copied : results_) known[copied.array.id] = true;
        for (const LaunchSpan& span : latest_of(replay_.stretches())) {
            for (const inspect::Array& array : inspect::launch_arrays(*span.launch, allocations_)) {
                if (known[array.id] || array.read_only || array.bytes == 0 || !is_written(array, span.steps)) continue;
                known[array.id] = true;
                results_.push_back({.array = array,
                                    .pieces = {{array.begin, array.bytes}},
                                    .position = span.steps.end,
                                    .first_event = span.event,
                                    .last_event = span.event});
            }
        }
    }

    std::vector<Result> take() {
        std::ranges::stable_sort(results_, {}, &Result::last_event);
        results_.erase(results_.begin(), results_.end() - std::min<std::ptrdiff_t>(std::ssize(results_), most_results));
        for (Result& result : results_) describe(result);
        for (Result& result : results_) entitle(result);
        return std::move(results_);
    }

private:
    static auto latest_of(std::span<const LaunchSpan> launches)
        -> std::ranges::reverse_view<std::span<const LaunchSpan>> {
        return std::views::reverse(launches.last(std::min(launches.size(), most_launches_searched)));
    }

    std::optional<u32> allocation_at(Address address, u64 size) const {
        const auto after = ids_.upper_bound(address);
        if (after == ids_.begin() || size == 0) return std::nullopt;
        const u32 id = std::prev(after)->second;
        return region_of(id).holds(address, size) ? std::optional(id) : std::nullopt;
    }

    Region region_of(u32 id) const { return {Space::global, allocations_[id].address, allocations_[id].size, id}; }

    bool is_written(const inspect::Array& array, Span steps) const {
        return std::ranges::any_of(replay_.spans_touching(region_of(array.id), array.begin, array.bytes, true),
                                   [&](Span span) { return span.begin < steps.end && steps.begin < span.end; });
    }

    // A result may come back row by row or stream by stream, or twice.
    static bool join(Result& result, Result::Piece piece, Position position) {
        std::vector<Result::Piece>& pieces = result.pieces;
        auto next = std::ranges::upper_bound(pieces, piece.address, {}, &Result::Piece::address);
        const Address end = piece.address + piece.size;
        const Address earlier_end = next == pieces.begin() ? 0 : std::prev(next)->address + std::prev(next)->size;
        if (earlier_end > piece.address) return end <= earlier_end && position == result.position;
        if (next != pieces.end() && next->address < end) return false;
        if (next != pieces.end() && next->address == end) {
            piece.size += next->size;
            next = pieces.erase(next);
        }
        if (earlier_end == piece.address) {
            std::prev(next)->size += piece.size;
        } else {
            pieces.insert(next, piece);
        }
        return true;
    }

    void describe(Result& result) const {
        const u32 id = result.array.id;
        for (const LaunchSpan& span : latest_of(launches_before(replay_, result.last_event + 1))) {
            for (const inspect::Array& array : inspect::launch_arrays(*span.launch, allocations_)) {
                if (array.id != id) continue;
                result.array = inspect::describe_as_in_kernel(*span.launch, region_of(id), allocations_[id]);
                result.host_name = array.name;
                result.launch = span.launch.get();
                result.kernel = inspect::plain_name(span.launch->kernel->name);
                return;
            }
        }
        result.array = inspect::describe_allocation(allocations_[id], id);
    }

    void entitle(Result& result) const {
        const std::string name = inspect::array_title(result.array);
        // Two instances of a template are two variants.
        const auto kernel_of = [](const Result& one) { return one.launch != nullptr ? one.launch->kernel : nullptr; };
        u32 namesakes = 0;
        u32 of_its_kernel = 0;
        u32 earlier = 0;
        for (const Result& other : results_) {
            const bool is_twin = other.kernel == result.kernel && inspect::array_title(other.array) == name;
            namesakes += inspect::array_title(other.array) == name ? 1 : 0;
            of_its_kernel += is_twin ? 1 : 0;
            earlier += is_twin && &other < &result ? 1 : 0;
            if (is_twin && &other > &result && other.array.id == result.array.id && other.size() == result.size() &&
                kernel_of(other) == kernel_of(result))
                result.is_superseded = true;
        }
        result.title = name;
        if (namesakes > of_its_kernel && !result.kernel.empty()) result.title += " after " + result.kernel;
        if (of_its_kernel > 1) result.title += fmt::format(" ({})", earlier + 1);
    }

    Replay& replay_;
    std::vector<Allocation> allocations_;
    std::map<Address, u32> ids_;
    std::vector<Result> results_;
};

// A replay stands only among the steps of kernels, so what the host has done since the last is laid over them.
void read_before(Replay& replay, std::size_t first_event, std::size_t end_event, Address address,
                 std::span<std::byte> bytes, u32& copies_left) {
    replay.read(address, bytes);
    const auto lay = [&](Address to, u64 size, const auto& write) {
        const Address begin = std::max(to, address);
        const Address end = std::min(to + size, address + bytes.size());
        if (begin < end) write(bytes.subspan(host_size(begin - address), host_size(end - begin)), begin - to);
    };
    const auto lay_bytes = [&](Address to, std::span<const std::byte> written) {
        lay(to, written.size(), [&](std::span<std::byte> part, u64 offset) {
            std::ranges::copy(written.subspan(host_size(offset), part.size()), part.begin());
        });
    };
    for (std::size_t event = first_event; event < end_event; ++event) {
        const host::Action& action = replay.recording().events[event].action;
        if (const auto* in = std::get_if<host::CopyIn>(&action)) {
            lay_bytes(replay.target_of_copy(event), in->bytes.view);
        } else if (const auto* fill = std::get_if<host::Fill>(&action)) {
            lay(fill->to, fill->size,
                [&](std::span<std::byte> part, u64) { std::ranges::fill(part, std::byte{fill->value}); });
        } else if (const auto* within = std::get_if<host::CopyWithin>(&action)) {
            lay(within->to, within->size, [&](std::span<std::byte> part, u64 offset) {
                if (copies_left-- == 0) throw Unsupported("That result went through too many copies to be compared.");
                read_before(replay, first_event, event, within->from + offset, part, copies_left);
            });
        } else if (const auto* call = std::get_if<host::LibraryCall>(&action)) {
            for (const host::LibraryCall::Result& made : call->results)
                for (u64 run = 0; run < made.place.runs; ++run)
                    lay_bytes(made.place.address_of_run(run), made.run(run));
        }
    }
}

}  // namespace

u64 Result::size() const {
    u64 total = 0;
    for (const Piece& piece : pieces) total += piece.size;
    return total;
}

Address Result::address_of(u64 offset) const {
    auto piece = pieces.begin();
    for (; offset >= piece->size && piece + 1 != pieces.end(); ++piece) offset -= piece->size;
    return piece->address + offset;
}

std::vector<Result> results_of(Replay& replay) {
    ResultFinder finder(replay);
    finder.add_copies();
    finder.add_those_left();
    return finder.take();
}

Bytes bytes_of(Replay& replay, const Result& result) {
    const Address begin = result.pieces.front().address;
    std::vector<std::byte> bytes(host_size(result.pieces.back().address + result.pieces.back().size - begin));
    replay.seek(result.position);
    u32 copies_left = 10'000;
    const std::size_t launch = launches_before(replay, result.last_event + 1).back().event;
    read_before(replay, launch + 1, result.last_event, begin, bytes, copies_left);
    auto end = bytes.begin() + static_cast<std::ptrdiff_t>(result.pieces.front().size);
    for (const Result::Piece& piece : std::span(result.pieces).subspan(1))
        end = std::ranges::copy(std::span(bytes).subspan(host_size(piece.address - begin), host_size(piece.size)), end)
                  .out;
    bytes.erase(end, bytes.end());
    return Bytes::owning(std::move(bytes));
}

Origin origin_in(Replay& replay, const Result& result, u64 offset, std::span<const std::byte> bytes,
                 const OriginLimits& limits) {
    const Address address = result.address_of(offset);
    const auto width = static_cast<u32>(bytes.size());
    if (!result.was_copied) return origin_of(replay, result.position, CellQuestion{address, width}, limits);
    const inspect::Array& array = result.array;
    return origin_of(replay,
                     TracedValue{.copied_by = result.last_event,
                                 .region = Region{array.space, array.begin, array.bytes, array.id},
                                 .address = address,
                                 .width = width,
                                 .bytes = {bytes.begin(), bytes.end()}},
                     limits);
}

}  // namespace warpchalk::reference
