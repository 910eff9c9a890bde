#include "sim/ptx/debug_info.hpp"

#include <algorithm>

#include "sim/ptx/dwarf_types.hpp"
#include "sim/ptx/module.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::ptx {
namespace {

// DWARF 2, "Program Scope Entries", "Data Object Entries" and "Location Descriptions".
class ScopeReader {
public:
    ScopeReader(const DebugSections& sections, DebugNames& names)
        : sections_(sections),
          names_(names),
          entries_(sections),
          types_(entries_, names),
          list_entries_left_(4 * (sections.locations.size() + sections.ranges.size())) {}

    void read() {
        for (const dwarf::Entry& entry : entries_.all()) {
            if (entry.tag == Tag::function) read_function(entry);
            if (entry.tag == Tag::variable) read_global(entry);
        }
    }

private:
    using At = dwarf::At;
    using Tag = dwarf::Tag;

    void read_global(const dwarf::Entry& entry) {
        const dwarf::Attribute* location = entries_.find(entry, At::location);
        if (location == nullptr || !location->is_block) return;
        const Placement home = placement(location->bytes);
        if (home.kind == Placement::Kind::symbol && !is_local_depot(home.name))
            names_.globals.emplace(home.name, variable(entry, 0));
    }

    void read_function(const dwarf::Entry& entry) {
        const u64 begin = entries_.number(entry, At::low_pc);
        if (begin == 0 || (begin & DebugAddress::symbol_bit) != 0) return;
        DebugFunction function{.scopes = {DebugScope{.ranges = {{0, ~u32{0}}}}}};
        read_scope(entry, 0, function);
        names_.functions.emplace(DebugAddress::function(begin), std::move(function));
    }

    void read_scope(const dwarf::Entry& entry, u32 scope, DebugFunction& function) {
        for (const dwarf::Entry* child : entries_.children(entry)) {
            if (child->tag == Tag::variable || child->tag == Tag::parameter)
                function.variables.push_back(variable(*child, scope));
            if (child->tag != Tag::block && child->tag != Tag::inlined) continue;
            const auto index = static_cast<u32>(function.scopes.size());
            const bool inlined = child->tag == Tag::inlined;
            const DebugScope& outer = function.scopes[scope];
            function.scopes.push_back(
                {ranges(*child), inlined ? index : outer.owner, outer.inline_depth + (inlined ? 1 : 0)});
            read_scope(*child, index, function);
        }
    }

    // The next pair of addresses of a list; empty at its end.
    std::optional<CodeRange> next_range(dwarf::Cursor& cursor) {
        if (list_entries_left_-- == 0) throw dwarf::Damaged();
        const u64 begin = cursor.fixed(8);
        const u64 end = cursor.fixed(8);
        if (begin == 0 && end == 0) return std::nullopt;
        return CodeRange{DebugAddress::index(begin), DebugAddress::index(end)};
    }

    std::vector<CodeRange> ranges(const dwarf::Entry& entry) {
        const dwarf::Attribute* list = entries_.find(entry, At::ranges);
        if (list == nullptr)
            return {{DebugAddress::index(entries_.number(entry, At::low_pc)),
                     DebugAddress::index(entries_.number(entry, At::high_pc))}};
        std::vector<CodeRange> found;
        dwarf::Cursor cursor(sections_.ranges, list->number);
        while (const std::optional<CodeRange> range = next_range(cursor)) found.push_back(*range);
        return found;
    }

    DebugVariable variable(const dwarf::Entry& entry, u32 scope) {
        DebugVariable result{.name = std::string(entries_.text(entry, At::name)),
                             .type = types_.type_of(entry),
                             .line = static_cast<u32>(entries_.number(entry, At::line)),
                             .parameter = entry.tag == Tag::parameter,
                             .scope = scope};
        const dwarf::Attribute* location = entries_.find(entry, At::location);
        if (const dwarf::Attribute* constant = entries_.find(entry, At::const_value)) {
            const auto size = static_cast<u32>(std::min<std::size_t>(constant->bytes.size(), 8));
            result.home = {.kind = Placement::Kind::constant,
                           .value = constant->is_block ? dwarf::Cursor(constant->bytes).fixed(size) : constant->number};
        } else if (location != nullptr && location->is_block) {
            result.home = placement(location->bytes);
        } else if (location != nullptr) {
            dwarf::Cursor cursor(sections_.locations, location->number);
            while (const std::optional<CodeRange> range = next_range(cursor))
                result.moves.emplace_back(*range, placement(cursor.take(cursor.fixed(2))));
        }
        return result;
    }

    // A register's number is its name in ASCII.
    static std::string register_name(dwarf::Cursor& cursor) {
        std::string name;
        for (u64 number = cursor.unsigned_leb(); number != 0; number >>= 8U)
            name.insert(name.begin(), static_cast<char>(number));
        return name;
    }

    Placement placement(std::span<const u8> expression) const {
        if (expression.empty()) return {};
        dwarf::Cursor cursor(expression);
        Placement place;
        const u64 operation = cursor.fixed(1);
        if (operation == 0x90) {  // DW_OP_regx
            place = {Placement::Kind::reg, register_name(cursor)};
        } else if (operation == 0x92) {  // DW_OP_bregx
            place = {Placement::Kind::indirect, register_name(cursor), static_cast<u64>(cursor.signed_leb())};
        } else if (operation == 0x10 || operation == 0x11) {  // DW_OP_constu, DW_OP_consts
            place.kind = Placement::Kind::constant;
            place.value = operation == 0x10 ? cursor.unsigned_leb() : static_cast<u64>(cursor.signed_leb());
        } else if (operation == 0x03) {  // DW_OP_addr
            const u64 symbol = cursor.fixed(8) ^ DebugAddress::symbol_bit;
            if (symbol >= sections_.symbols.size()) return {};
            place = {Placement::Kind::symbol, sections_.symbols[symbol]};
        }
        while (!cursor.done()) {
            const u64 next = cursor.fixed(1);
            if (next == 0x23 && place.kind == Placement::Kind::symbol) {  // DW_OP_plus_uconst
                place.value += cursor.unsigned_leb();
            } else if (next != 0x9f || place.kind != Placement::Kind::constant) {  // DW_OP_stack_value
                return {};
            }
        }
        return place;
    }

    const DebugSections& sections_;
    DebugNames& names_;
    dwarf::Entries entries_;
    dwarf::TypeReader types_;
    std::size_t list_entries_left_;  // Many variables that shared one long list would take quadratic memory.
};

}  // namespace

bool DebugScope::holds(u32 instruction) const {
    return std::ranges::any_of(ranges, [&](const CodeRange& range) { return range.holds(instruction); });
}

u32 DebugFunction::owner_at(u32 instruction) const {
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope)
        if (&*scope == &scopes[scope->owner] && scope->holds(instruction)) return scope->owner;
    return 0;
}

const DebugNames& DebugInfo::names() const {
    std::call_once(decoded_, [this] {
        try {
            ScopeReader(sections_, names_).read();
        } catch (const dwarf::Damaged&) {
            names_ = {};
        }
        sections_ = {};
    });
    return names_;
}

const DebugFunction* find_debug_function(const Module& module, std::string_view name) {
    if (!module.debug) return nullptr;
    const auto& functions = module.debug->names().functions;
    const auto function = std::ranges::find(module.functions, name, &Function::name);
    const auto found = functions.find(static_cast<u64>(function - module.functions.begin()));
    return found != functions.end() ? &found->second : nullptr;
}

}  // namespace warpchalk::ptx
