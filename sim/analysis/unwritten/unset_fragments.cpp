// Fragments of matrices that nothing has filled or loaded. Optimised, they are registers that no instruction has
// written; as written, they are in local memory, and only the toolkit's code reads them. They count once they are
// stored.
#include <algorithm>
#include <map>
#include <set>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

using FunctionSlot = std::pair<u32, Slot>;

std::vector<Slot> slots_read_before_written(const KernelFunction& function) {
    std::vector<Slot> slots;
    for (const Preset& preset : function.frame.block_presets)
        if (preset.kind == Preset::Kind::constant) slots.push_back(preset.slot);
    return slots;
}

// Most kernels have no way at all from an unset value to a matrix operation, and need not be followed.
bool may_have_unset_fragment(const Kernel& kernel) {
    if (std::ranges::none_of(kernel.info, &OpInfo::is_matrix)) return false;
    std::set<FunctionSlot> unset;
    for (u32 function = 0; function < kernel.functions.size(); ++function)
        for (const Slot slot : slots_read_before_written(kernel.functions[function])) unset.emplace(function, slot);
    for (std::size_t before = ~std::size_t{0}; std::exchange(before, unset.size()) != unset.size();) {
        for (const OpInfo& info : kernel.info) {
            const bool reads_unset = std::ranges::any_of(info.reads, [&](const OperandUse& read) {
                if (read.role != OperandRole::address)
                    return read.role == OperandRole::value && unset.contains({info.function, read.slot});
                return info.operation == Operation::load && !kernel.local_arrays.empty() &&
                       (read.space == Space::local || read.space == Space::generic);
            });
            if (!reads_unset) continue;
            if (info.is_matrix) return true;
            for (const Slot slot : info.writes) unset.emplace(info.function, slot);
        }
    }
    return false;
}

// The matrix operation that first took in an unset value.
struct FragmentRead {
    enum class Kind : u8 { factor, accumulator, stored };

    Kind kind = Kind::factor;
    Occurrence first;
    ThreadSet threads;
    std::optional<Occurrence> stored;
};

struct UnsetLanes {
    LaneMask lanes = 0;
    FragmentRead* read = nullptr;

    void assign(LaneMask written, const UnsetLanes& value) {
        lanes = (lanes & ~written) | (value.lanes & written);
        if ((value.lanes & written) != 0) read = value.read;
    }
    void include(const UnsetLanes& other) {
        if (other.lanes != 0 && (lanes == 0 || read == nullptr)) read = other.read;
        lanes |= other.lanes;
    }
};

class UnsetFragments final : public Observer {
public:
    UnsetFragments(const Launch& launch, const GlobalMemory& /*memory*/)
        : Observer(may_have_unset_fragment(*launch.kernel) ? accesses | blocks : 0), launch_(launch) {
        follow(interests() != 0);
    }

    bool wants(const Region& region, AccessKind /*kind*/) const override { return region.space == Space::local; }

    void on_block_start(const BlockEvent& block) override { warps_[block.place].clear(); }

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        // A parameter whose address is taken is copied to local memory unseen.
        if (access.region.space != Space::local ||
            !launch_.kernel->local_arrays[access.region.id].symbol.starts_with("__local_depot"))
            return;
        // The same byte is also addressed as a part of the whole depot.
        constexpr u64 array_bits = u64{local_address::max_arrays - 1} << local_address::array_shift;
        for (const u32 lane : Lanes{access.lanes}) local_lanes_[access.address(lane) & ~array_bits] |= lane_bit(lane);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const OpInfo& info = launch_.kernel->info[warp.pc()];
        WarpValues& values = warps_[warp.place()][warp.warp()];
        if (const KernelFunction& function = launch_.kernel->functions[info.function]; warp.pc() == function.entry)
            for (const Slot slot : slots_read_before_written(function))
                values.slots[{info.function, slot}].assign(executed.active, {executed.active});
        if (local_lanes_.empty()) return execute(warp, info, executed.enabled, values);
        move_locally(info, values);
        local_lanes_.clear();
    }

    // What one unset fragment leads to is, as a rule, true of its neighbours too.
    void report(Findings& findings) const {
        for (const auto& [line, read] : reads_) {
            if (!read.stored || findings.is_silenced(FindingKind::uninitialized, read.first.where)) continue;
            constexpr std::array actions{
                "multiplies a fragment that nothing has loaded, so the product is garbage.",
                "adds a product to an accumulator that nothing has set, so the sum is garbage.",
                "stores a fragment that nothing has set, so the matrix is garbage."};
            Finding finding = finding_about(FindingKind::uninitialized, launch_, read.first, read.threads,
                                            actions.at(static_cast<std::size_t>(read.kind)));
            if (read.stored->where.line != finding.where.line)
                finding.related.push_back(related_line(*read.stored, "the garbage ends up here."));
            finding.advice = read.kind == FragmentRead::Kind::factor
                                 ? "Load both factors before the product, with wmma::load_matrix_sync or ldmatrix."
                                 : "A fragment does not start at zero. Clear it before the loop, with "
                                   "wmma::fill_fragment(fragment, 0.0f), or with `= {}` if it is a plain array.";
            return findings.add(std::move(finding));
        }
    }

private:
    struct WarpValues {
        std::map<FunctionSlot, UnsetLanes> slots;
        std::map<Address, UnsetLanes> local_words;  // Those that are missing are unset.

        UnsetLanes in(const OpInfo& info, Slot slot) const {
            const auto found = slots.find({info.function, slot});
            return found != slots.end() ? found->second : UnsetLanes{};
        }
        void put(const OpInfo& info, Slot slot, LaneMask written, const UnsetLanes& value) {
            if (value.lanes != 0 || in(info, slot).lanes != 0) slots[{info.function, slot}].assign(written, value);
        }
    };

    // A word of which any part is set counts as set.
    void move_locally(const OpInfo& info, WarpValues& values) const {
        constexpr u32 word_bytes = 4;
        const bool loads = info.operation == Operation::load;
        const std::vector<OperandUse> elements = loads ? info.writes : info.values();
        const u32 size = ptx::size_of(info.type);
        for (const auto& [address, lanes] : local_lanes_) {
            for (u32 index = 0; index < elements.size(); ++index) {
                UnsetLanes value = loads ? UnsetLanes{lanes} : values.in(info, elements[index]);
                for (u32 byte = index * size; byte < (index + 1) * size; byte += word_bytes) {
                    UnsetLanes& word =
                        values.local_words.try_emplace((address + byte) / word_bytes, UnsetLanes{~LaneMask{0}})
                            .first->second;
                    if (loads) value = {value.lanes & word.lanes, word.read};
                    if (!loads) word.assign(size < word_bytes ? lanes & (word.lanes | ~value.lanes) : lanes, value);
                }
                if (loads) values.put(info, elements[index], lanes, value);
            }
        }
    }

    void execute(const WarpView& warp, const OpInfo& info, LaneMask lanes, WarpValues& values) {
        // Integer instructions may put a value together in a register whose old bits they drop.
        const bool needs_all = !info.is_matrix && info.operation != Operation::store &&
                               (!ptx::is_float(info.type) || info.operation == Operation::select);
        UnsetLanes result;
        LaneMask in_all = lanes;
        std::size_t first_unset = 0;
        for (std::size_t index = 0; index < info.reads.size(); ++index) {
            if (info.reads[index].role != OperandRole::value) continue;
            UnsetLanes value = values.in(info, info.reads[index]);
            value.lanes &= lanes;
            if (result.lanes == 0) first_unset = index;
            result.include(value);
            in_all &= value.lanes;
        }
        if (needs_all) result.lanes &= in_all;
        if (result.lanes != 0 && info.is_matrix && result.read == nullptr && warp.where().known()) {
            using Kind = FragmentRead::Kind;
            const Kind kind = info.writes.empty()                                         ? Kind::stored
                              : first_unset + info.writes.size() >= info.sources().size() ? Kind::accumulator
                                                                                          : Kind::factor;
            const auto [read, added] = reads_.try_emplace(launch_.kernel->info[warp.user_pc()].line_id);
            if (added) read->second = {kind, Occurrence::at(warp, lowest_lane(result.lanes))};
            result.read = &read->second;
            result.read->threads.add(warp, result.lanes);
        }
        if (result.lanes != 0 && result.read != nullptr && info.kind == OpKind::access && !result.read->stored)
            result.read->stored = Occurrence::at(warp, lowest_lane(result.lanes));
        for (const Slot slot : info.writes) values.put(info, slot, lanes, result);
    }

    const Launch& launch_;
    std::map<u32, std::map<u32, WarpValues>> warps_;  // By place, and then by warp.
    std::map<Address, LaneMask> local_lanes_;         // Of the instruction under way.
    std::map<u32, FragmentRead> reads_;               // By line.
};

}  // namespace

std::unique_ptr<Analysis> make_unset_fragments(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<UnsetFragments>>(memory);
}

}  // namespace warpchalk
