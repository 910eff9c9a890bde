#include "sim/assembled/accesses.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace warpchalk::assembled {
namespace {

// Loads and stores from one register or array, which differ only by constants.
class Neighbours {
public:
    explicit Neighbours(const Kernel& kernel) : kernel_(kernel), places_(kernel.info.size()) {
        std::map<std::pair<u32, Slot>, Definition> definitions;
        for (Pc pc = 0; pc < kernel.info.size(); ++pc) {
            for (const Slot slot : kernel.info[pc].writes) {
                Definition& definition = definitions[{kernel.info[pc].function, slot}];
                definition = {pc, definition.count + 1};
            }
        }
        for (Pc pc = 0; pc < kernel.info.size(); ++pc) {
            if (transfer_width(kernel.info[pc]) == 0) continue;
            places_[pc] = place_of(kernel.info[pc], definitions);
            members_.emplace(places_[pc], pc);
        }
    }

    s64 offset(Pc pc) const { return places_[pc].offset; }

    // Those that begin from `first` bytes after this one, up to just before `last`.
    std::vector<Pc> between(Pc pc, s64 first, s64 last) const {
        Place from = places_[pc];
        Place to = from;
        from.offset += first;
        to.offset += last;
        std::vector<Pc> found;
        for (auto at = members_.lower_bound(from); at != members_.end() && at->first < to; ++at)
            found.push_back(at->second);
        return found;
    }

private:
    struct Definition {
        Pc pc = 0;
        u32 count = 0;
    };
    struct Place {
        u32 function = 0;
        Space space = Space::generic;
        Slot base = 0;
        s64 offset = 0;
        auto operator<=>(const Place&) const = default;
    };

    // Goes back through moves, and sums with a constant, of registers that are written once.
    Place place_of(const OpInfo& access, const std::map<std::pair<u32, Slot>, Definition>& definitions) const {
        constexpr u32 longest_chain = 8;
        const OperandUse& address = *access.read_as(OperandRole::address);
        Place place{access.function, address.space, address.slot, static_cast<s32>(address.operand->offset)};
        for (u32 step = 0; step < longest_chain; ++step) {
            const auto found = definitions.find({access.function, place.base});
            if (found == definitions.end() || found->second.count != 1) break;
            const OpInfo& made = kernel_.info[found->second.pc];
            const ptx::Operand* added = made.reads.size() == 2 ? made.reads[1].operand : nullptr;
            if (made.operation == Operation::add && added != nullptr && added->kind == ptx::Operand::Kind::integer) {
                place.offset += static_cast<s32>(added->bits);
            } else if (made.operation != Operation::move || made.reads.size() != 1) {
                break;
            }
            place.base = made.reads[0].slot;
        }
        return place;
    }

    const Kernel& kernel_;
    std::vector<Place> places_;
    std::multimap<Place, Pc> members_;
};

class AccessMatcher {
public:
    AccessMatcher(const Kernel& kernel, const MachineKernel& code)
        : kernel_(kernel), code_(code), neighbours_(kernel), makers_(kernel.info.size()), joined_(kernel.info.size()) {
        for (u32 index = 0; index < code.instructions.size(); ++index) {
            const PlacedInstruction& made = at(index);
            if (made.is_ptx_access) {
                makers_[made.pc].push_back(index);
            } else if (made.access && made.access->space != Space::local && made.access->space != Space::constant &&
                       (made.pc == no_pc || kernel.info[made.pc].kind != OpKind::access)) {
                strays_.push_back(index);
            }
        }
    }

    // Where the assembler joins two accesses and parts them again, both keep the line of the first.
    std::vector<std::pair<u32, Pc>> take_mistaken() {
        std::vector<std::pair<u32, Pc>> mended;
        for (Pc pc = 0; pc < makers_.size(); ++pc) {
            if (width(pc) == 0) continue;
            std::vector<u32> kept;
            for (const u32 index : makers_[pc]) {
                const std::optional<Pc> other = kept.empty() ? std::nullopt : true_origin(pc, kept.back(), index);
                if (other) {
                    mended.emplace_back(index, *other);
                } else {
                    kept.push_back(index);
                }
            }
            makers_[pc] = std::move(kept);
        }
        for (const auto& [index, pc] : mended) makers_[pc].push_back(index);
        return mended;
    }

    // By Pc. Wide accesses choose their neighbours from the lowest address up.
    std::vector<s32> join() {
        std::vector<Pc> wide;
        for (Pc pc = 0; pc < makers_.size(); ++pc)
            if (width(pc) != 0 && made_width(pc) > width(pc)) wide.push_back(pc);
        std::ranges::stable_sort(wide, {}, [&](Pc pc) { return neighbours_.offset(pc); });
        std::vector<s32> shifts(makers_.size());
        for (const Pc pc : wide) {
            shifts[pc] = best_shift(pc);
            for (const Pc other : unmade_within(pc, shifts[pc])) joined_[other] = true;
        }
        return shifts;
    }

    // After `join`.
    u32 assembled_width(Pc pc) const {
        if (width(pc) == 0) return 0;
        if (!makers_[pc].empty()) return std::max(width(pc), made_width(pc));
        return joined_[pc] || is_needless(pc) ? 0 : width(pc);
    }

private:
    u32 width(Pc pc) const { return transfer_width(kernel_.info[pc]); }
    const PlacedInstruction& at(u32 index) const { return code_.instructions[index]; }
    u32 made_width(Pc pc) const { return makers_[pc].empty() ? 0 : at(makers_[pc].front()).access->width; }
    bool is_unmade_like(Pc other, Pc pc) const {
        return makers_[other].empty() && !joined_[other] && kernel_.info[other].operation == kernel_.info[pc].operation;
    }

    std::optional<Pc> true_origin(Pc pc, u32 first, u32 second) const {
        constexpr s64 widest = 16;
        const s64 distance = s64{at(second).access->offset} - at(first).access->offset;
        if (at(first).sources[0] != at(second).sources[0] || distance == 0 || std::abs(distance) >= widest) return {};
        for (const Pc other : neighbours_.between(pc, distance, distance + 1))
            if (is_unmade_like(other, pc)) return other;
        return std::nullopt;
    }

    // One for each address: of several, the nearest in the code.
    std::vector<Pc> unmade_within(Pc pc, s32 shift) const {
        std::vector<Pc> found;
        const auto distance = [&](Pc other) { return other > pc ? other - pc : pc - other; };
        for (const Pc other : neighbours_.between(pc, shift, shift + s64{made_width(pc)})) {
            if (!is_unmade_like(other, pc) || neighbours_.offset(other) == neighbours_.offset(pc)) continue;
            if (found.empty() || neighbours_.offset(found.back()) != neighbours_.offset(other)) {
                found.push_back(other);
            } else if (distance(other) < distance(found.back())) {
                found.back() = other;
            }
        }
        return found;
    }

    s32 best_shift(Pc pc) const {
        const auto whole = static_cast<s32>(made_width(pc));
        const auto part = static_cast<s32>(width(pc));
        const auto merit = [&](s32 shift) {
            return std::tuple(unmade_within(pc, shift).size(), (neighbours_.offset(pc) + shift) % whole == 0, -shift);
        };
        s32 best = 0;
        for (s32 shift = -part; shift > -whole; shift -= part)
            if (merit(shift) > merit(best)) best = shift;
        return best;
    }

    // Another access has its bytes: for a load, one before it; for a store, a store after it.
    bool is_needless(Pc pc) const {
        constexpr s64 widest = 16;
        const OpInfo& info = kernel_.info[pc];
        const auto stands_in = [&](Pc other) {
            const bool in_order = info.operation == Operation::load
                                      ? other < pc
                                      : other > pc && kernel_.info[other].operation == Operation::store;
            return in_order && (!makers_[other].empty() || joined_[other]) &&
                   neighbours_.offset(other) + width(other) >= neighbours_.offset(pc) + width(pc);
        };
        const auto may_be_its = [&](u32 index) { return may_make_access(at(index), info); };
        return info.semantics.ordering == Ordering::weak &&
               std::ranges::any_of(neighbours_.between(pc, 1 - widest, 1), stands_in) &&
               std::ranges::none_of(strays_, may_be_its);
    }

    const Kernel& kernel_;
    const MachineKernel& code_;
    Neighbours neighbours_;
    std::vector<std::vector<u32>> makers_;  // By Pc.
    std::vector<bool> joined_;              // By Pc: another's instruction makes it too.
    std::vector<u32> strays_;               // Accesses that have lost their line, and so may be any.
};

}  // namespace

bool may_make_access(const MachineInstruction& instruction, const OpInfo& info) {
    if (instruction.pipe == Pipe::texture) return info.unit == ExecutionUnit::texture;
    if (!instruction.access || info.kind != OpKind::access) return false;
    const MachineAccess& made = *instruction.access;
    // Parameters are constants, and spills are local, so the PTX must name those spaces itself.
    const bool may_be_generic = made.space != Space::constant && (made.space != Space::local || made.offset == 0);
    return std::ranges::any_of(info.reads, [&](const OperandUse& read) {
        return read.role == OperandRole::address && read.access == made.kind &&
               (read.space == made.space || made.space == Space::generic ||
                (read.space == Space::generic && may_be_generic));
    });
}

void match_accesses(const Kernel& kernel, MachineKernel& code) {
    for (PlacedInstruction& instruction : code.instructions)
        instruction.is_ptx_access =
            instruction.pc != no_pc && may_make_access(instruction, kernel.info[instruction.pc]);
    AccessMatcher matcher(kernel, code);
    for (const auto& [index, pc] : matcher.take_mistaken()) code.instructions[index].pc = pc;
    const std::vector<s32> shifts = matcher.join();
    for (PlacedInstruction& instruction : code.instructions)
        if (instruction.is_ptx_access) instruction.shift = shifts[instruction.pc];
}

u32 transfer_width(const OpInfo& info) {
    if (info.kind != OpKind::access || !info.is_transfer()) return 0;
    const std::size_t elements = info.operation == Operation::load ? info.writes.size() : info.values().size();
    return static_cast<u32>(elements) * ptx::size_of(info.type);
}

std::vector<u32> assembled_widths(const Kernel& kernel, const MachineKernel& code) {
    AccessMatcher matcher(kernel, code);
    matcher.join();
    std::vector<u32> widths(kernel.info.size());
    for (Pc pc = 0; pc < widths.size(); ++pc) widths[pc] = matcher.assembled_width(pc);
    return widths;
}

}  // namespace warpchalk::assembled
