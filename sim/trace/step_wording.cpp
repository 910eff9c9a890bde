#include "sim/trace/step_wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/base/wording.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_lane_values_shown = 8;
constexpr std::size_t most_elements_shown = 4;
constexpr std::size_t most_thread_runs_shown = 4;

// One item if all are alike; else the first few and the last.
std::string lane_values_text(std::vector<std::string> items, std::size_t most, std::string_view separator = " ") {
    if (std::ranges::count(items, items.front()) == std::ssize(items)) return items.front();
    if (items.size() > most) {
        items.erase(items.begin() + static_cast<std::ptrdiff_t>(most) - 1, items.end() - 1);
        items.insert(items.end() - 1, "...");
    }
    return fmt::format("{}", fmt::join(items, separator));
}

class AccessWording {
public:
    AccessWording(inspect::Inspector& inspector, const StepAccess& access, const WarpView& warp)
        : inspector_(inspector), access_(access), warp_(warp) {}

    std::string_view verb() const {
        if (access_.request.kind == AccessKind::atomic) return "atomic";
        return access_.request.kind == AccessKind::load ? "load " : "store";
    }

    std::string elements(LaneMask lanes) const {
        std::vector<std::string> names;
        bool side_by_side = true;
        const Address first = access_.request.addresses[lowest_lane(lanes)];
        for (const u32 lane : Lanes{lanes}) {
            const Address address = access_.request.addresses[lane];
            side_by_side = side_by_side && address == first + names.size() * access_.request.width;
            const inspect::Array* array = array_of(lane);
            names.push_back(array != nullptr ? inspect::element_name(*array, address, access_.request.width)
                                             : fmt::format("address {:#x}", address));
        }
        if (side_by_side && names.size() > 2) return fmt::format("{} to {}", names.front(), names.back());
        return lane_values_text(std::move(names), most_elements_shown, ", ");
    }

    std::string values(LaneMask lanes) const {
        std::vector<std::string> texts;
        for (const u32 lane : Lanes{lanes}) {
            const auto bytes =
                std::span(access_.values[lane]).first(std::min(access_.request.width, StepAccess::max_width));
            const inspect::Array* array = array_of(lane);
            texts.push_back(array != nullptr ? inspect::value_text(*array, access_.request.addresses[lane], bytes)
                                             : inspect::value_text(inspect::ElementType{}, bytes));
        }
        std::string shown = lane_values_text(std::move(texts), most_lane_values_shown);
        if (access_.request.width <= StepAccess::max_width) return shown;
        return fmt::format("{} ... of {}", shown, counted(access_.request.width, "byte"));
    }

    // Of the whole warp, whichever of its lanes are shown.
    std::string cost(LaneMask lanes) const {
        const AccessCost& cost = access_.cost;
        if (cost.transactions == 0) return {};
        const std::string_view noun = access_.space == Space::shared ? "pass" : warp_.launch().machine().sector_noun;
        return fmt::format("  ({}{}{})", counted(cost.transactions, noun),
                           lanes == access_.request.lanes ? "" : " for the warp",
                           cost.transactions > cost.ideal ? fmt::format("; {} would do", cost.ideal) : "");
    }

    std::string refusal(u32 lane) const {
        const inspect::Array* array = array_of(lane);
        if (array == nullptr) return "that is not device memory";
        const std::string title = inspect::array_title(*array);
        if (array->freed) return title + " was freed";
        const Address address = access_.request.addresses[lane];
        if (!access_.regions[lane]->holds(address, access_.request.width))
            return title + " has " + inspect::size_text(*array);
        return address % access_.request.width != 0 ? "the address is misaligned" : "the memory does not allow it";
    }

private:
    const inspect::Array* array_of(u32 lane) const {
        return access_.regions[lane] ? &inspector_.array(warp_, *access_.regions[lane], access_.request.addresses[lane])
                                     : nullptr;
    }

    inspect::Inspector& inspector_;
    const StepAccess& access_;
    const WarpView& warp_;
};

std::string register_value_text(ptx::Type type, u64 bits) {
    if (type == ptx::Type::pred) return bits != 0 ? "true" : "false";
    if (type == ptx::Type::f32) return fmt::format("{}", std::bit_cast<f32>(static_cast<u32>(bits)));
    if (type == ptx::Type::f64) return fmt::format("{}", std::bit_cast<f64>(bits));
    const bool looks_like_an_address = bits > ~u32{0};
    return looks_like_an_address ? fmt::format("{:#x}", bits) : std::to_string(bits);
}

}  // namespace

std::string threads_text(const WarpView& warp, LaneMask lanes) {
    const auto name = [&](u32 lane) { return index_text(warp.thread(lane).thread, warp.launch().block); };
    std::vector<std::string> runs;
    for (LaneMask rest = lanes; rest != 0;) {
        const u32 first = lowest_lane(rest);
        const auto length = static_cast<u32>(std::countr_one(rest >> first));
        if (runs.size() == most_thread_runs_shown && lane_count(rest) > 1) {
            runs.push_back(fmt::format("{} more", lane_count(rest)));
            break;
        }
        const u32 taken = length > 2 ? length : 1;
        runs.push_back(taken > 1 ? fmt::format("{} to {}", name(first), name(first + taken - 1)) : name(first));
        rest &= ~first_lanes(first + taken);
    }
    return (lane_count(lanes) == 1 ? "thread " : "threads ") + listed(runs);
}

std::string labels_text(inspect::Inspector& inspector, const WarpView& warp, LaneMask lanes) {
    std::vector<std::string> names;
    std::map<std::string, std::vector<std::string>> values;
    for (const u32 lane : Lanes{lanes}) {
        for (const inspect::ThreadLabel& label : inspector.labels(warp.launch(), warp.thread(lane))) {
            if (!values.contains(label.name)) names.push_back(label.name);
            values[label.name].push_back(std::to_string(label.value));
        }
    }
    for (std::string& name : names) name += " = " + lane_values_text(values[name], most_elements_shown);
    return fmt::format("{}", fmt::join(names, "; "));
}

std::string decision_text(const inspect::Decision& decision, const WarpView& warp, LaneMask lanes) {
    const LaneMask held = decision.held & lanes;
    const LaneMask failed = decision.failed & lanes;
    if ((held | failed) == 0) return {};
    if (held == 0 || failed == 0) return fmt::format("{} is {}", decision.condition, held != 0);
    return fmt::format("{} is true for {}, and false for {}", decision.condition, threads_text(warp, held),
                       threads_text(warp, failed));
}

std::vector<std::string> access_texts(inspect::Inspector& inspector, const StepAccess& access, const WarpView& warp,
                                      LaneMask lanes, const Palette& palette) {
    const AccessWording wording(inspector, access, warp);
    std::vector<std::string> texts;
    if (const LaneMask served = access.request.lanes & lanes; served != 0) {
        const Ink ink = access.cost.transactions > access.cost.ideal ? Ink::yellow : Ink::faint;
        texts.push_back(
            printable(fmt::format("{} {} = {}", wording.verb(), wording.elements(served), wording.values(served))) +
            palette.paint(ink, wording.cost(served)));
    }
    if (const LaneMask refused = access.faulted & lanes; refused != 0) {
        const std::string text = fmt::format("{} {} REFUSED: {}", wording.verb(), wording.elements(refused),
                                             wording.refusal(lowest_lane(refused)));
        texts.push_back(palette.paint(Ink::red, printable(text)));
    }
    return texts;
}

std::string result_text(const WarpView& warp, LaneMask lanes) {
    const OpInfo& info = warp.kernel().info[warp.pc()];
    if (info.instruction == nullptr || info.writes.empty() || info.instruction->operands.empty()) return {};
    const ptx::Operand& result = info.instruction->operands.front();
    if (result.kind != ptx::Operand::Kind::reg) return {};
    const ptx::Register& declared = warp.kernel().functions[info.function].source->registers[result.index];
    // CUDA 13 declares most registers as mere bits, so only the instruction knows that they hold floats.
    const ptx::Type type = declared.type == ptx::Type::pred ? declared.type : info.type;
    const StackFrame frame = warp.innermost();
    std::vector<std::string> values;
    for (const u32 lane : Lanes{lanes}) {
        const std::optional<u64> bits = warp.read_register(frame, result.index, lane);
        if (!bits) return {};
        values.push_back(register_value_text(type, *bits));
    }
    return fmt::format("{} = {}", declared.name, lane_values_text(std::move(values), most_elements_shown));
}

std::string ptx_text(const Kernel& kernel, Pc pc) {
    const OpInfo& info = kernel.info[pc];
    if (info.instruction == nullptr) return "ret";
    const std::string& ptx = kernel.program->image(kernel.functions[info.function].module).ptx;
    const std::size_t opcode = info.instruction->ptx_offset;
    const std::size_t start = info.instruction->guard ? std::min(ptx.rfind('@', opcode), opcode) : opcode;
    std::string text = printable(std::string_view(ptx).substr(start, ptx.find(';', start) - start));
    text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
    return text;
}

}  // namespace warpchalk
