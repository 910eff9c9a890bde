#include "cuda/runtime/host/host_variables.hpp"

#include <dwarf.h>
#include <unwind.h>

#include <algorithm>
#include <map>

#include "cuda/runtime/host/host_memory.hpp"

namespace warpchalk::runtime {
namespace {

struct HostFrame {
    Address call = 0;  // Within the calling instruction.
    Address stack_pointer = 0;
    Address frame_pointer = 0;
    Address base = 0;  // The caller's stack pointer.
};

std::vector<HostFrame> host_frames() {
    std::vector<HostFrame> frames;
    const auto add = [](_Unwind_Context* context, void* target) {
        constexpr int rbp = 6;
        constexpr std::size_t most = 64;
        auto& found = *static_cast<std::vector<HostFrame>*>(target);
        if (!found.empty()) found.back().base = _Unwind_GetCFA(context);
        if (_Unwind_GetIP(context) == 0) return _URC_END_OF_STACK;
        found.push_back({_Unwind_GetIP(context) - 1, _Unwind_GetCFA(context), _Unwind_GetGR(context, rbp)});
        return found.size() < most ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add, &frames);
    return frames;
}

class VariablePlacer {
public:
    VariablePlacer(const HostFrame& frame, Address bias) : frame_(frame), bias_(bias) {}

    std::optional<HostVariable> place(Dwarf_Die entry) const {
        const char* name = dwarf_diename(&entry);
        std::optional<Dwarf_Die> type = plain_type_of(entry);
        std::optional<Address> address = evaluate(entry, DW_AT_location);
        if (name == nullptr || !type || !address) return std::nullopt;
        const int tag = dwarf_tag(&*type);
        if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type || std::string_view(name) == "this") {
            type = plain_type_of(*type);
            address = word_at(*address);
            if (!type || !address || !is_readable(*address, size_of(*type))) return std::nullopt;
            return HostVariable{name, *type, *address, 0};
        }
        return HostVariable{name, *type, *address, size_of(*type)};
    }

private:
    std::optional<u64> word_at(Address address) const {
        const bool in_frame = address >= frame_.stack_pointer && address < frame_.base;
        if (!in_frame && !is_readable(address, sizeof(u64))) return std::nullopt;
        return *static_cast<const u64*>(pointer_to(address));
    }

    // The few forms in which GCC places what lies in memory.
    std::optional<u64> evaluate(Dwarf_Die entry, unsigned attribute_name) const {
        Dwarf_Attribute attribute;
        Dwarf_Op* operations = nullptr;
        std::size_t count = 0;
        if (dwarf_getlocation_addr(dwarf_attr(&entry, attribute_name, &attribute), frame_.call - bias_, &operations,
                                   &count, 1) != 1)
            return std::nullopt;
        std::optional<u64> value;
        for (const Dwarf_Op& operation : std::span(operations, count)) {
            const bool first = &operation == operations;
            if (first && operation.atom == DW_OP_addr) {
                value = bias_ + operation.number;
            } else if (first && operation.atom == DW_OP_fbreg && frame_.base != 0) {
                value = frame_.base + operation.number;
            } else if (first && operation.atom == DW_OP_breg6) {
                value = frame_.frame_pointer + operation.number;
            } else if (first && operation.atom == DW_OP_breg7) {
                value = frame_.stack_pointer + operation.number;
            } else if (value && operation.atom == DW_OP_deref) {
                value = word_at(*value);
            } else {
                return std::nullopt;
            }
        }
        return value;
    }

    // 0 if it is not known. An array's length may be a variable's.
    u64 size_of(Dwarf_Die type) const {
        Dwarf_Word size = 0;
        if (dwarf_aggregate_size(&type, &size) == 0) return size;
        const std::optional<Dwarf_Die> element = plain_type_of(type);
        if (dwarf_tag(&type) != DW_TAG_array_type || !element) return 0;
        size = size_of(*element);
        for_each_child(type, [&](Dwarf_Die extent) {
            const u64 fixed = dwarf_number(extent, DW_AT_upper_bound);
            size *= (fixed != 0 ? fixed : evaluate(extent, DW_AT_upper_bound).value_or(~u64{0})) + 1;
        });
        return size;
    }

    HostFrame frame_;
    Address bias_;
};

// Until its declaration is reached, a variable's place holds what another left there.
std::vector<Dwarf_Die> variables_declared_before(Dwarf* dwarf, Address address) {
    Dwarf_Die unit;
    int line = 0;
    if (dwarf_addrdie(dwarf, address, &unit) == nullptr) return {};
    dwarf_lineno(dwarf_getsrc_die(&unit, address), &line);
    std::vector<Dwarf_Die> variables;
    for (Dwarf_Die scope : scopes_at(unit, address)) {
        for_each_child(scope, [&](Dwarf_Die entry) {
            const bool declared = dwarf_number(entry, DW_AT_decl_line) < static_cast<u64>(line);
            if (dwarf_tag(&entry) == DW_TAG_formal_parameter || (dwarf_tag(&entry) == DW_TAG_variable && declared))
                variables.push_back(entry);
        });
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            line = static_cast<int>(dwarf_number(scope, DW_AT_call_line));
    }
    return variables;
}

void add_statics(Dwarf_Die scope, const VariablePlacer& placer, std::vector<HostVariable>& found) {
    for_each_child(scope, [&](Dwarf_Die entry) {
        if (dwarf_tag(&entry) == DW_TAG_namespace) add_statics(entry, placer, found);
        if (dwarf_tag(&entry) != DW_TAG_variable) return;
        if (const std::optional<HostVariable> variable = placer.place(entry)) found.push_back(*variable);
    });
}

const std::vector<HostVariable>& statics_of(const DebugObject& object) {
    static std::map<Dwarf*, std::vector<HostVariable>> known;
    const auto [entry, is_new] = known.try_emplace(object.dwarf);
    Dwarf_CU* next = nullptr;
    for (Dwarf_Die unit; is_new && dwarf_get_units(object.dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;)
        add_statics(unit, {{.call = object.bias}, object.bias}, entry->second);
    return entry->second;
}

}  // namespace

std::vector<HostVariable> host_variables(HostLines& lines) {
    static std::map<Address, std::vector<Dwarf_Die>> in_scope;
    std::vector<HostVariable> found;
    const std::vector<HostFrame> frames = host_frames();
    for (const DebugObject& object : lines.debug_objects()) {
        for (const HostFrame& frame : frames) {
            if (frame.call < object.begin || frame.call >= object.end) continue;
            const auto [entry, is_new] = in_scope.try_emplace(frame.call);
            if (is_new && !lines.lines_of({{frame.call}, 1}).empty())
                entry->second = variables_declared_before(object.dwarf, frame.call - object.bias);
            for (const Dwarf_Die& declared : entry->second)
                if (const auto variable = VariablePlacer(frame, object.bias).place(declared))
                    found.push_back(*variable);
        }
        std::ranges::copy(statics_of(object), std::back_inserter(found));
    }
    return found;
}

}  // namespace warpchalk::runtime
