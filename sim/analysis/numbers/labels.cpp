#include "sim/analysis/numbers/labels.hpp"

#include <algorithm>

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/flow.hpp"

namespace warpchalk::numbers {
namespace {

// Stands for the function of a call that has been made, and not yet entered.
constexpr u32 any_function = 0xffff;

// A lane has one stack, so the depth of a call and its function name its frame.
constexpr u64 register_key(u32 depth, u32 function, Slot slot) {
    return u64{depth} << 48 | u64{function} << 32 | slot;
}

// A local byte is also addressed as a part of the whole depot, so its lane takes the place of its array.
constexpr Address byte_key(Address address, u32 lane) {
    constexpr u64 array_bits = u64{local_address::max_arrays - 1} << local_address::array_shift;
    return space_of(address) == Space::local ? (address & ~array_bits) | u64{lane} << local_address::array_shift
                                             : address;
}

std::vector<Slot> param_words(const WarpView& warp, const std::vector<ParamSlots>& params) {
    std::vector<Slot> words;
    for (const ParamSlots& param : params)
        for (u32 word = 0; word < param.words; ++word)
            words.push_back(param.slot_of(word, warp.kernel().ops[0].cell_count));
    return words;
}

}  // namespace

u64 BlockLabels::key_of(const WarpView& warp, Slot slot) {
    return register_key(warp.depth(), warp.kernel().info[warp.pc()].function, slot);
}

BlockLabels::WarpLabels& BlockLabels::own(const WarpView& warp) {
    warps_.resize(warp.launch().machine().warps_in(warp.launch().block));
    return warps_[warp.warp()];
}

const LaneLabels& BlockLabels::held(const WarpView& warp, u64 key) const {
    static const LaneLabels none{};
    if (empty()) return none;
    const auto& registers = warps_[warp.warp()].registers;
    const auto found = registers.find(key);
    return found != registers.end() ? found->second : none;
}

void BlockLabels::hold(const WarpView& warp, u64 key, LaneMask written, const LaneLabels& labels) {
    if (((labels.lanes | held(warp, key).lanes) & written) == 0) return;
    LaneLabels& kept = own(warp).registers[key];
    for (const u32 lane : Lanes{written}) kept.set(lane, labels[lane]);
}

Label BlockLabels::at(const WarpView& warp, u32 lane, Address address, u32 size) const {
    if (empty()) return 0;
    const Pages& pages = space_of(address) == Space::local ? warps_[warp.warp()].local : shared_;
    const auto page = pages.find(byte_key(address, lane) / page_bytes);
    if (page == pages.end()) return 0;
    for (auto byte = static_cast<u32>(address % page_bytes); byte < page_bytes && size-- > 0; ++byte)
        if (page->second[byte] != 0) return page->second[byte];
    return 0;
}

void BlockLabels::assign_at(const WarpView& warp, u32 lane, Address address, u32 size, Label label) {
    if (label == 0 && at(warp, lane, address, size) == 0) return;
    WarpLabels& labels = own(warp);
    Pages& pages = space_of(address) == Space::local ? labels.local : shared_;
    const auto first = static_cast<u32>(address % page_bytes);
    std::fill_n(pages[byte_key(address, lane) / page_bytes].begin() + first, std::min(size, page_bytes - first), label);
}

void BlockLabels::cross_calls(const WarpView& warp, LaneMask active, LaneMask enabled) {
    const Kernel& kernel = warp.kernel();
    const OpInfo& info = kernel.info[warp.pc()];
    const KernelFunction& function = kernel.functions[info.function];
    if (warp.pc() == function.entry && info.function != 0) {
        const std::vector<Slot> words = param_words(warp, function.frame.parameters);
        for (u32 word = 0; word < words.size(); ++word)
            assign(warp, words[word], active, held(warp, register_key(warp.depth(), any_function, word)));
    }
    if (info.kind == OpKind::call) {
        const std::vector<Slot> words = param_words(warp, kernel.ops[warp.pc()].data_as<CallSite>().arguments);
        for (u32 word = 0; word < words.size(); ++word)
            hold(warp, register_key(warp.depth() + 1, any_function, word), enabled, of(warp, words[word]));
    }
    if (info.kind == OpKind::ret && warp.depth() != 0) {
        const StackFrame caller = warp.stack()[1];
        const std::vector<Slot> from = param_words(warp, function.frame.results);
        const std::vector<Slot> to = param_words(warp, kernel.ops[caller.pc].data_as<CallSite>().results);
        for (std::size_t word = 0; word < std::min(from.size(), to.size()); ++word)
            hold(warp, register_key(warp.depth() - 1, caller.function, to[word]), enabled, of(warp, from[word]));
    }
}

}  // namespace warpchalk::numbers
