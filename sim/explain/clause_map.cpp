#include "sim/explain/clause_map.hpp"

#include <algorithm>

namespace warpchalk::inspect {
namespace {

class ClauseMapper {
public:
    ClauseMapper(const ProgramSource& source, const Kernel& kernel, u32 function, const ptx::DebugFunction* debug)
        : source_(source),
          code_(*kernel.functions[function].source),
          entry_(kernel.functions[function].entry),
          info_(std::span(kernel.info).subspan(entry_, code_.instructions.size())),
          debug_(debug),
          places_(code_.instructions.size() + 1),
          definitions_(code_.registers.size()) {
        for (const ptx::Instruction& instruction : code_.instructions)
            if (is_register_operand(instruction, 0)) ++definitions_[instruction.operands[0].index];
    }

    std::vector<OpPlace> map() {
        for (u32 index = 0; index < info_.size(); ++index) {
            OpPlace& place = places_[index];
            const SourceLine& where = info_[index].where;
            place.owner = debug_ != nullptr ? debug_->owner_at(index) : 0;
            place.inline_depth = debug_ != nullptr ? debug_->scopes[place.owner].inline_depth : 0;
            // Column 0 marks a function's prologue.
            if (!where.known() || where.column == 0) continue;
            place.function =
                source_.function_at(where, place.owner != 0 || code_.name.find("clE") != std::string::npos);
            if (place.function == nullptr) continue;
            place.works = !is_plain_jump(index) && !is_joining_copy(index, 0) && !is_joining_copy(index, 1) &&
                          info_[index].kind != OpKind::ret;
            if (debug_ != nullptr) {
                follow(index);
            } else {
                place_by_line(index);
            }
        }
        mark_extents();
        return std::move(places_);
    }

private:
    // Where the walk stands in one function, inlined or not.
    struct Cursor {
        const SourceFunction* function = nullptr;
        u32 clause = no_clause;
        u32 inner_branches = 0;  // Seen so far.
        u32 inner_until = 0;     // The instruction where those have all rejoined.
        bool worked = false;
    };

    static bool is_register_operand(const ptx::Instruction& instruction, std::size_t operand) {
        return operand < instruction.operands.size() && instruction.operands[operand].kind == ptx::Operand::Kind::reg;
    }
    bool is_branch(u32 index) const { return info_[index].kind == OpKind::branch && !info_[index].targets.empty(); }
    bool is_plain_jump(u32 index) const { return is_branch(index) && !code_.instructions[index].guard; }
    u32 target_of(u32 index) const { return info_[index].targets[0] - entry_; }

    // Only the registers that carry a value across a join are written in more than one place.
    bool is_joining_copy(u32 index, std::size_t operand) const {
        const ptx::Instruction& instruction = code_.instructions[index];
        return debug_ != nullptr && info_[index].is_move() && is_register_operand(instruction, operand) &&
               definitions_[instruction.operands[operand].index] > 1;
    }

    void place_by_line(u32 index) {
        OpPlace& place = places_[index];
        std::vector<OpPlace> fitting;
        for (const Clause& clause : place.function->clauses) {
            if (!clause.covers(info_[index].where.line)) continue;
            fitting.push_back(place);
            fitting.back().clause = &clause;
        }
        if (fitting.empty()) return;
        const auto test = std::ranges::find_if(fitting, [](const OpPlace& one) { return one.clause->decides(); });
        place.settles = is_branch(index) && !is_plain_jump(index) && test != fitting.end();
        place.clause = place.settles ? test->clause : fitting[0].clause;
        if (info_[index].kind == OpKind::access && fitting.size() > 1) place.candidates = std::move(fitting);
    }

    u32 clause_on_line(const Cursor& cursor, u32 index) const {
        const std::vector<Clause>& clauses = cursor.function->clauses;
        const auto fits = [&](u32 clause) {
            return clause != no_clause && clauses[clause].covers(info_[index].where.line);
        };
        if (fits(cursor.clause)) return cursor.clause;
        if (cursor.clause != no_clause && fits(clauses[cursor.clause].next)) return clauses[cursor.clause].next;
        const auto count = static_cast<u32>(clauses.size());
        for (u32 ahead = 1; ahead <= count; ++ahead)
            if (const u32 clause = (cursor.clause + ahead) % count; fits(clause)) return clause;
        return no_clause;
    }

    void follow(u32 index) {
        OpPlace& place = places_[index];
        Cursor& cursor = cursors_[place.owner];
        if (cursor.function != place.function) cursor = {place.function};
        const auto arrival = arrivals_.find({place.function, index});
        if (arrival != arrivals_.end() && arrival->second != no_clause) cursor = {place.function, arrival->second};
        // A jump has the line of whatever came before it, or of a closing brace, and must not lead the walk astray.
        const u32 found = clause_on_line(cursor, index);
        if (found != cursor.clause && found != no_clause && place.works) cursor = {place.function, found};
        if (cursor.clause == no_clause) return;
        const Clause& clause = place.function->clauses[cursor.clause];
        if (found == cursor.clause) place.clause = &clause;
        cursor.worked = cursor.worked || (place.works && place.clause != nullptr);
        if (!is_branch(index) || index < cursor.inner_until) return count_inner_branch(index, cursor);
        if (!is_plain_jump(index)) return follow_branch(index, cursor, clause);
        const u32 target = target_of(index);
        // An inlined call begins and ends with a jump, in the middle of its clause.
        if (target < info_.size() && debug_->owner_at(target) != place.owner) return;
        const bool done = cursor.worked || (clause.only_jumps && place.clause != nullptr);
        arrivals_.emplace(std::pair(place.function, target), done ? clause.next : cursor.clause);
    }

    void count_inner_branch(u32 index, Cursor& cursor) const {
        if (is_branch(index) && !is_plain_jump(index)) ++cursor.inner_branches;
    }

    // Whether the branch belongs to a `&&`, `||` or `?`. Any of those may have been compiled without one.
    bool is_inner_branch(u32 index, const Cursor& cursor, const Clause& clause) const {
        if (cursor.inner_branches >= clause.inner_branches || info_[index].rejoin == no_pc) return false;
        const u32 rejoin = info_[index].rejoin - entry_;
        if (rejoin <= index || rejoin >= info_.size() || !is_joining_copy(rejoin, 1)) return false;
        if (!clause.decides()) return true;
        for (u32 later = rejoin; later < info_.size(); ++later) {
            if (!info_[later].where.known() || debug_->owner_at(later) != places_[index].owner) continue;
            if (is_branch(later) && !is_plain_jump(later)) return clause.covers(info_[later].where.line);
        }
        return false;
    }

    void follow_branch(u32 index, Cursor& cursor, const Clause& clause) {
        OpPlace& place = places_[index];
        if (is_inner_branch(index, cursor, clause)) {
            ++cursor.inner_branches;
            cursor.inner_until = info_[index].rejoin - entry_;
            return;
        }
        if (!clause.decides() || place.clause == nullptr) return;
        place.settles = true;
        const u32 fallen = index + 1 < info_.size() && is_plain_jump(index + 1) ? target_of(index + 1) : index + 1;
        arrivals_.emplace(std::pair(place.function, target_of(index)),
                          clause.ends_do_loop ? clause.next : clause.otherwise);
        arrivals_.emplace(std::pair(place.function, fallen), clause.ends_do_loop ? clause.otherwise : clause.next);
    }

    void mark_extents() {
        struct Extent {
            u32 first = ~u32{0};
            u32 last = 0;
        };
        std::map<std::pair<const Clause*, u32>, Extent> extents;
        for (u32 index = 0; index < info_.size(); ++index) {
            const OpPlace& place = places_[index];
            if (place.clause == nullptr) continue;
            Extent& extent = extents[{place.clause, place.owner}];
            if (place.works) extent.first = std::min(extent.first, index);
            if (place.works || (is_joining_copy(index, 1) && !is_joining_copy(index, 0))) extent.last = index;
        }
        for (u32 index = 0; index < info_.size(); ++index) {
            OpPlace& place = places_[index];
            if (place.clause == nullptr) continue;
            const Extent& extent = extents[{place.clause, place.owner}];
            place.start = extent.first != ~u32{0} ? extent.first : index;
            place.finished = index == extent.last && debug_ != nullptr;
        }
    }

    const ProgramSource& source_;
    const ptx::Function& code_;
    Pc entry_;
    std::span<const OpInfo> info_;
    const ptx::DebugFunction* debug_;
    std::vector<OpPlace> places_;
    std::vector<u32> definitions_;  // By register.
    std::map<u32, Cursor> cursors_;
    std::map<std::pair<const SourceFunction*, u32>, u32> arrivals_;  // The clause that a jump's target begins.
};

}  // namespace

std::vector<OpPlace> map_clauses(const ProgramSource& source, const Kernel& kernel, u32 function,
                                 const ptx::DebugFunction* debug) {
    return ClauseMapper(source, kernel, function, debug).map();
}

}  // namespace warpchalk::inspect
