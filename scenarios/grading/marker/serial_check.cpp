#include "scenarios/grading/marker/serial_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

// Of the reference's busiest thread's amount: up to this, nothing is serial.
constexpr f64 harmless_multiple = 2;
// Of its share: a thread may take on the work of 8.
constexpr f64 highest_share_multiple = 10;
// Work that is less of the buffers' traffic may be left to one thread, as storing a block's result may.
constexpr f64 least_major_part = 0.3;
// One warp or block may do everything unless the reference keeps more than this many busy; and likewise one thread of
// a block.
constexpr f64 few_groups = 4;
constexpr f64 few_threads = 3;
// What counts as doing it all. The thread that finishes a small block's sum executes half of the block's instructions.
constexpr f64 bulk_of_bytes = 0.6;
constexpr f64 bulk_of_instructions = 0.8;
// What any thread may need, however little the reference's do.
constexpr u64 modest_instructions = 100;
constexpr const char* one_of_each_block = "One thread of each block does";

f64 quotient(u64 dividend, u64 divisor) {
    return divisor == 0 ? 0 : static_cast<f64>(dividend) / static_cast<f64>(divisor);
}

class SerialJudge {
public:
    SerialJudge(const Workload& own, const Workload& reference) : own_(own), reference_(reference) {}

    // Who does too much of this work; empty if nobody does.
    std::string_view serial_unit(Work work) const {
        if (work == Work::staged_reads) return is_handed_to_one_thread() ? one_of_each_block : "";
        const Spread& own = own_[work];
        const Spread& model = model_for(work);
        const bool is_memory = work != Work::instructions;
        if (!is_major(work, own, std::min(own_.traffic(), reference_.traffic())) ||
            quotient(own.thread, model.thread) <= harmless_multiple)
            return "";
        const f64 bulk = is_memory ? bulk_of_bytes : bulk_of_instructions;
        const f64 share = quotient(own.thread, useful_total(work));
        const bool has_busy_blocks = quotient(model.block, model.thread) > few_threads;
        if (share > bulk && quotient(model.total, model.thread) > few_threads) return "One thread does";
        if (share / quotient(own.block, own.total) > bulk && has_busy_blocks) {
            const bool is_repeated = quotient(own.thread, own.block) <= bulk && is_alike_in_all_blocks();
            return is_repeated ? "Each block repeats" : one_of_each_block;
        }
        // A tree's root, or one warp that rakes a block's sums, writes far more than its share.
        if (work == Work::shared_results) return "";
        if (quotient(own.warp, own.total) > bulk && quotient(model.total, model.warp) > few_groups)
            return "One warp does";
        if (quotient(own.block, own.total) > bulk && quotient(model.total, model.block) > few_groups)
            return "One block does";
        if (is_memory && share > highest_share_multiple * quotient(model.thread, model.total)) return "Few threads do";
        return "";
    }

    // The reference's like work, or if it has little of that, its main work.
    const Spread& model_for(Work work) const {
        if (work == Work::staged_reads)
            return std::ranges::max(reference_[work], reference_[Work::reads], {}, &Spread::thread);
        if (is_major(work, reference_[work], reference_.traffic())) return reference_[work];
        return std::max(reference_[Work::reads], reference_[Work::writes],
                        [](const Spread& a, const Spread& b) { return a.total < b.total; });
    }

private:
    // The block only fetches its input, and one thread goes through it. Others that do so too count for nothing unless
    // they write results.
    bool is_handed_to_one_thread() const {
        const Spread& staged = own_[Work::staged_reads];
        const Spread& writes = own_[Work::writes];
        const Spread& model = reference_[Work::reads];
        return quotient(staged.thread, model_for(Work::staged_reads).thread) > harmless_multiple &&
               quotient(model.block, model.thread) > few_threads &&
               quotient(staged.thread, own_[Work::reads].block + own_.copied) > bulk_of_bytes &&
               std::max(quotient(staged.thread, staged.block), quotient(writes.thread, writes.block)) > bulk_of_bytes;
    }

    // The blocks' writes overlap: each writes most of what the reference does in all.
    bool is_alike_in_all_blocks() const {
        return quotient(own_[Work::writes].block, reference_[Work::writes].total) > bulk_of_bytes &&
               own_[Work::writes].total > own_[Work::writes].block;
    }

    bool is_major(Work work, const Spread& spread, u64 traffic) const {
        return work == Work::instructions || (work == Work::writes && writes_tell()) ||
               quotient(spread.total, traffic) >= least_major_part;
    }

    // Where each of the reference's threads makes a result, however few bytes that is, the results show whether a
    // thread that reads more has taken on the others' work.
    bool writes_tell() const {
        const Spread& reads = reference_[Work::reads];
        const Spread& writes = reference_[Work::writes];
        return quotient(writes.total, writes.thread) > bulk_of_bytes * quotient(reads.total, reads.thread) &&
               quotient(own_[Work::reads].thread, reads.thread) > harmless_multiple;
    }

    // Idle reads and loops must not shrink the busiest thread's share, so no more counts than the reference needs. A
    // solution may need more and yet be parallel, which shows in how many threads write its results.
    u64 useful_total(Work work) const {
        const Spread& own = own_[work];
        if (work == Work::writes || work == Work::shared_results) return own.total;
        const Spread& writes = own_[Work::writes];
        const Spread& model = model_for(work);
        const u64 threads = model.total / std::max<u64>(model.thread, 1);
        const u64 needed =
            std::max(model.total, work == Work::reads ? reference_.relayed : threads * modest_instructions);
        const u64 writers = std::min(writes.total, reference_[Work::writes].total) / std::max<u64>(writes.thread, 1);
        return std::min(own.total, std::max(needed, own.thread * writers));
    }

    const Workload& own_;
    const Workload& reference_;
};

std::string deed_text(Work work, u64 amount) {
    if (work == Work::instructions) return "executes " + counted(amount, "instruction");
    if (work == Work::staged_reads)
        return fmt::format("reads {} of the buffers from copies in shared memory", counted(amount, "byte"));
    return fmt::format("{} {} of {}", work == Work::reads ? "reads" : "writes", counted(amount, "byte"),
                       work == Work::shared_results ? "shared memory" : "the buffers");
}

}  // namespace

std::optional<Fault> serial_fault(const Workload& reference, Trial& trial) {
    Replay& replay = trial.replay();
    const MeasuredWork measured = measure_work(replay);
    const SerialJudge judge(measured.load, reference);
    for (std::size_t kind = 0; kind < work_names.size(); ++kind) {
        const auto work = static_cast<Work>(kind);
        const std::string_view serial_unit = judge.serial_unit(work);
        if (serial_unit.empty()) continue;
        const ThreadId thread = measured.busiest.at(kind);
        const StepName& step = measured.shown_at.at(kind);
        const Launch& launch = *replay.launches().at(step.launch).launch;
        Fault fault{
            .reason = fmt::format(
                "{} most of the work. Block {}, thread {} {}, which is {:.0f} times the load of the reference's "
                "busiest thread.",
                serial_unit, index_text(thread.block, launch.grid), index_text(thread.thread, launch.block),
                deed_text(work, measured.load[work].thread),
                quotient(measured.load[work].thread, judge.model_for(work).thread)),
            .gist = "too few threads do the work",
            .advice = "Give every thread of the launch a part.",
            .position = replay.find(step).value_or(replay.end()),
            .thread = thread};
        replay.seek(fault.position);
        fault.where = *replay.step()->where;
        return fault;
    }
    return std::nullopt;
}

}  // namespace warpchalk::grading
