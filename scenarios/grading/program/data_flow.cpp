#include "scenarios/grading/program/data_flow.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>

#include "cuda/handover/handover.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 most_result_bytes = u64{64} << 20;

Words words_of(std::span<const std::byte> bytes) {
    Words words((bytes.size() + sizeof(u32) - 1) / sizeof(u32));
    if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
    return words;
}

class UseWatcher final : public SharedResults {
public:
    void on_access(const WarpView& warp, const WarpAccess& access) override {
        SharedResults::on_access(warp, access);
        if (access.region.space != Space::global) return;
        ++use_.requests;
        use_.accesses += lane_count(access.lanes);
        if (warp.allocation(access.region.id).kind == AllocationKind::pinned)
            use_.pinned_bytes += u64{access.width} * (access.dense || access.distinct ? lane_count(access.lanes) : 1);
        std::array<u32, max_lanes>& counts = by_warp_[{warp.block(), warp.warp()}];
        for (const u32 lane : Lanes{access.lanes}) busiest_ = std::max<u64>(busiest_, ++counts[lane]);
    }

    void end_event() {
        use_.busiest += std::exchange(busiest_, 0);
        by_warp_.clear();
    }
    const MemoryUse& use() const { return use_; }

private:
    MemoryUse use_;
    std::map<std::pair<u64, u32>, std::array<u32, max_lanes>> by_warp_;
    u64 busiest_ = 0;
};

// The addresses of the allocations that get much of what the host copies, nearly all of it floats or small integers.
std::set<Address> large_arrays_of_numbers(const Recording& recording) {
    struct Received {
        u64 words = 0;
        u64 others = 0;
    };
    std::map<Address, Received> arrays;
    u64 most = 0;
    for (const HostEvent& event : recording.events) {
        if (const auto* made = std::get_if<host::Allocate>(&event.action)) arrays[made->address];
        const auto* copy = std::get_if<host::CopyIn>(&event.action);
        if (copy == nullptr || arrays.upper_bound(copy->to) == arrays.begin()) continue;
        Received& received = std::prev(arrays.upper_bound(copy->to))->second;
        for (const u32 word : words_of(copy->bytes.view)) {
            received.words += word != 0 ? 1 : 0;
            received.others += seems_float(word) || seems_small_integer(word) ? 0 : 1;
        }
        most = std::max(most, received.words);
    }
    std::set<Address> large;
    for (const auto& [address, received] : arrays)
        if (4 * received.words >= most && 8 * received.others <= received.words) large.insert(address);
    return large;
}

class FlowFollower {
public:
    FlowFollower(const Recording& recording, const FlowOptions& options)
        : options_(options),
          simulation_(
              {.machine = recording.settings.machine, .build = recording.settings.build, .checks = Checks::bounds},
              {.instruction_limit = options.instruction_limit,
               .print_limit = most_result_bytes,
               .on_output = [this](std::string_view text) { printed_ += text; }}) {
        simulation_.watch(options.half ? shared_ : use_, {});
        if (options.half && options.half->is_wary) large_ = large_arrays_of_numbers(recording);
    }

    // False once the run cannot go on.
    bool take(HostEvent event) {
        if (std::holds_alternative<host::Output>(event.action)) return true;
        if (auto* copy = std::get_if<host::CopyIn>(&event.action)) give(copy->bytes, copy->to);
        if (auto* call = std::get_if<host::LibraryCall>(&event.action); call != nullptr && !options_.libraries_compute)
            for (host::LibraryCall::Result& result : call->results) give(result.bytes, result.place.address);
        if (const auto* launch = std::get_if<host::LaunchKernel>(&event.action))
            std::ranges::copy(words_of(launch->arguments), std::back_inserter(arguments_));
        // Neither bears on a result, and the first is slow.
        if (auto* program = std::get_if<host::LoadProgram>(&event.action))
            for (ModuleImage& module : program->modules) module = {.ptx = std::move(module.ptx)};
        if (ends_run(simulation_.apply(event))) return false;
        use_.end_event();
        if (const auto* copy = std::get_if<host::CopyOut>(&event.action)) add_result(copy->from, copy->size);
        for (const auto& [address, size] : (options_.half ? shared_ : use_).handed_over_by(event, simulation_))
            add_result(address, size);
        if (std::holds_alternative<host::LaunchKernel>(event.action) || !printed_.empty()) add_printed();
        return true;
    }

    DataFlow finish() && {
        flow_.given.insert(flow_.given.end(), arguments_.begin(), arguments_.end());
        flow_.use = use_.use();
        for (const LaunchReport& launch : simulation_.report().launches) {
            flow_.instructions += launch.instructions;
            flow_.longest_launch = std::max(flow_.longest_launch, launch.instructions);
            ++flow_.launches;
        }
        return std::move(flow_);
    }

private:
    // Zeros are left, since they are what counters and padding start as.
    u32 in_half(u32 word, u64 index) const {
        const auto& [round, is_second, is_wary] = *options_.half;
        const u64 noise = Digest().add(round).add(is_wary ? index / 2 : index).value();
        if (word == 0) return word;
        if (seems_float(word) || seems_small_integer(word))
            return ((noise >> 8U) & 1U) == static_cast<u64>(is_second) ? disturbed_word(word, noise) : word;
        // It may hold several numbers.
        return is_wary ? word : word ^ ((word ^ disturbed_word(word, noise)) & (is_second ? 0xffff'0000U : 0xffffU));
    }

    void give(Bytes& bytes, Address to) {
        Words words = words_of(bytes.view);
        const Allocation* array = simulation_.allocation_near(to);
        if (options_.half && (!options_.half->is_wary || (array != nullptr && large_.contains(array->address)))) {
            const u64 first = Digest().add(flow_.given.size()).value() << 1U;
            for (std::size_t i = 0; i < bytes.view.size() / sizeof(u32); ++i) words[i] = in_half(words[i], first + i);
            const std::span<const std::byte> changed = std::as_bytes(std::span(words)).first(bytes.view.size());
            bytes = Bytes::owning({changed.begin(), changed.end()});
        }
        flow_.given.insert(flow_.given.end(), words.begin(), words.end());
    }

    bool has_room_for(u64 bytes) {
        kept_bytes_ += std::min(bytes, most_result_bytes) + sizeof(ResultPiece);
        flow_.has_all_results = kept_bytes_ <= most_result_bytes;
        return flow_.has_all_results;
    }

    void add_result(Address address, u64 size) {
        if (!has_room_for(size)) return;
        std::vector<std::byte> bytes(size);
        simulation_.read(address, bytes);
        flow_.results.push_back({words_of(bytes), names_.next(bytes)});
    }

    // Even if that is nothing, so that the pieces of all runs line up.
    void add_printed() {
        ResultPiece piece{.text = std::exchange(printed_, {})};
        if (!has_room_for(piece.text.size())) return;
        piece.name = names_.next(std::as_bytes(std::span(piece.text)));
        for (const std::string& word : words_between(piece.text, " \t\n,"))
            piece.words.push_back(static_cast<u32>(Digest().add(std::as_bytes(std::span(word))).value()));
        flow_.results.push_back(std::move(piece));
    }

    const FlowOptions& options_;
    SharedResults shared_;
    UseWatcher use_;
    PieceNames names_;
    Simulation simulation_;
    std::set<Address> large_;
    std::string printed_;
    Words arguments_;
    u64 kept_bytes_ = 0;
    DataFlow flow_;
};

}  // namespace

DataFlow follow_data(const Recording& recording, const FlowOptions& options) {
    FlowFollower follower(recording, options);
    try {
        for (const HostEvent& event : recording.events)
            if (!follower.take(event)) break;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it has the results up to there.
        // Disturbed data may lead a kernel to free or launch otherwise than the host goes on to expect.
    }
    return std::move(follower).finish();
}

}  // namespace warpchalk::grading
