// One thread's passage through one clause: what its expressions come to, checked against what the thread does.
#pragma once

#include "sim/explain/kernel_source.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/model/step.hpp"

namespace warpchalk::inspect {

// One lane's part in a step's access.
struct LaneAccess {
    AccessKind kind = AccessKind::load;
    Address address = 0;
    u32 width = 0;
    std::optional<Region> region;
};

// Empty if the lane has none.
std::optional<LaneAccess> lane_access(const Step& step, const WarpView& warp, u32 lane);

// An expression that names something in memory, such as `p[i].vx`.
struct AccessSite {
    const Expr* expression = nullptr;
    bool reads = true;
    bool writes = false;
    bool mismatched = false;  // Its access went elsewhere than was part out, so its values are not shown.
    std::optional<Address> actual_address;
    std::string element;  // Where it actual_address.
};

class ClauseEvaluation {
public:
    ClauseEvaluation(ProgramSource& source, const ClausePoint& point, Position position);

    const Clause& clause() const { return *place_->clause; }
    const SourceFunction& function() const { return *place_->function; }
    Position position() const { return position_; }
    bool is_at(const OpPlace& place) const { return place.clause == place_->clause && place.owner == place_->owner; }

    // Variables are read as they were when the clause began, and memory as the thread first loaded it.
    void evaluate(const WarpView& warp, const ClausePoint& point, u32 lane);
    // Returns whether `evaluate` would now give something else.
    bool note_load(Address address, std::span<const std::byte> bytes);
    // Finds the text that made an access; null if that is not clear. `own` is false within a call.
    const AccessSite* note_access(const LaneAccess& access, const Array* array, bool own);
    void note_outcome(bool held) { outcome_ = held; }
    // Reads what the variables that the clause sets have come to.
    void note_results(const WarpView& warp, const ClausePoint& point, u32 lane);

    const std::vector<Evaluated>& trace() const { return trace_; }
    const Evaluated* evaluated(const Expr& expression) const;
    const std::vector<AccessSite>& sites() const { return sites_; }
    std::optional<bool> outcome() const { return outcome_; }

    struct Result {
        Value value;
        std::string text;
    };
    // Only the last assignment of a variable has one.
    const Result* result_of(const Expr& assignment) const;

    // By address.
    struct Loaded {
        std::optional<u64> bits;
        u32 size = 0;
        bool seen = false;  // The thread has loaded it: it is no longer a look ahead.
    };

private:
    void find_sites(const Expr& expression, const Expr* parent);
    std::vector<AccessSite*> sites_for(const LaneAccess& access, bool by_address, const Array* array);

    ProgramSource& source_;
    const OpPlace* place_;
    Position position_;
    bool in_order_;  // Accesses come in the order of the source.
    std::vector<Evaluated> trace_;
    std::vector<AccessSite> sites_;
    std::map<Address, Loaded> memory_;
    std::map<const Expr*, Result> results_;
    std::optional<bool> outcome_;
};

// Where several clauses may have made an access, moves `point` to the one whose text fits it, if just one does.
void choose_clause(ProgramSource& source, ClausePoint& point, const WarpView& warp, u32 lane, const LaneAccess& access,
                   const Array* array);
// The variable that an assignment sets, if it is a plain one of the thread's own.
const Declaration* assigned_variable(const Expr& expression);
// `p[i]` for `p[i].vx`, and `p` for that. Null at the end of the chain.
const Expr* inner_link(const Expr& expression);

}  // namespace warpchalk::inspect
