#include "sim/analysis/race/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::race {
namespace {

bool stops_at_barrier(const OpInfo& info) {
    return info.kind == OpKind::barrier;
}

bool stops_at_store(const OpInfo& info) {
    return stops_at_barrier(info) || (info.kind == OpKind::access && info.operation == Operation::store);
}

class Diagnosis {
public:
    explicit Diagnosis(const Evidence& evidence)
        : evidence_(evidence),
          kernel_(*evidence.launch.kernel),
          paths_(kernel_),
          shown_(evidence.shown),
          writer_(shown_.later.event.role.writes ? shown_.later.event : shown_.earlier.event),
          other_(shown_.later.event.role.writes ? shown_.earlier.event : shown_.later.event),
          spans_blocks_(shown_.reach() == Reach::blocks),
          lines_(evidence.places.parting_lines(writer_.role.place, other_.role.place)) {}

    std::string cure() const {
        if (shown_.lapse.kind != Lapse::Kind::none) return std::string(lapse_words(shown_.lapse.kind).cure);
        if (is_swap_loop_load(shown_))
            return "The atomicCAS checks this value, so a stale one only costs another try. To be strictly right, read "
                   "it with cuda::atomic_ref's load().";
        if (writer_.role.atomic && other_.role.atomic)
            return "Use the atomic function without _block, or one with cuda::thread_scope_device.";
        if (forgets_block_index())
            return fmt::format(
                "The threads with one threadIdx use the same element of {} in every block. Does the index leave out "
                "blockIdx.x * blockDim.x?",
                evidence_.array);
        if (shown_.same_value) return {};
        if (polls_a_flag())
            return "To wait for another thread, read and write the flag atomically: with cuda::atomic_ref's load() and "
                   "store(), or with atomicAdd(&flag, 0) and atomicExch. Call __threadfence() before setting it.";
        if (writer_.role.atomic || other_.role.atomic) return cure_for_mixed_access();
        if (loses_updates()) return cure_for_lost_updates();
        if (other_.role.writes && on_one_line())
            return "Give each thread an element of its own, or let only one thread write. To combine the threads' "
                   "values, use an atomic function such as atomicAdd or atomicMax.";
        if (on_one_line()) return cure_for_work_in_place();
        return spans_blocks_ ? cure_across_blocks() : barrier_between();
    }

private:
    // Whether a thread can go from one instruction to another of its function without meeting one that `stops` it.
    bool leads_to(Pc from, Pc to, bool (*stops)(const OpInfo&)) const {
        return paths_.after(from, [&](Pc pc) { return stops(kernel_.info[pc]); })[to];
    }
    // These two are in the innermost function that has both accesses, so either may be a call.
    u32 line_of(const Event& event) const { return (&event == &writer_ ? lines_.first : lines_.second).line; }
    Pc pc_of(const Event& event) const {
        const std::vector<Pc>& own = evidence_.places.calls(event.role.place);
        const auto parting =
            std::ranges::mismatch(own, evidence_.places.calls((&event == &writer_ ? other_ : writer_).role.place)).in1;
        return parting != own.end() ? *parting : event.pc;
    }
    bool on_one_line() const { return lines_.first == lines_.second; }
    std::string_view barrier_call() const {
        const bool within_warps =
            std::ranges::all_of(evidence_.group, [](const Conflict* one) { return one->reach() == Reach::lanes; });
        return within_warps && evidence_.launch.machine().warp_size == 32 ? "__syncwarp()" : "__syncthreads()";
    }

    // One thread of each block that writes a total is another matter.
    bool forgets_block_index() const {
        return spans_blocks_ && shown_.threads.count() > evidence_.launch.grid.count() &&
               std::ranges::all_of(evidence_.group, &Conflict::only_same_index);
    }

    bool polls_a_flag() const {
        return other_.role.is_volatile && !other_.role.writes && leads_to(other_.pc, other_.pc, stops_at_store);
    }

    // Threads read an element on the line on which several of them write it.
    bool loses_updates() const {
        const auto has_pair = [&](bool of_writes) {
            return std::ranges::any_of(evidence_.group, [&](const Conflict* one) {
                const Role a = one->earlier.event.role;
                const Role b = one->later.event.role;
                const auto [first, second] = evidence_.places.parting_lines(a.place, b.place);
                return one->region == shown_.region && first == second &&
                       (a.place == writer_.role.place || b.place == writer_.role.place) &&
                       (a.writes && b.writes) == of_writes;
            });
        };
        return has_pair(true) && has_pair(false);
    }

    std::string cure_for_lost_updates() const {
        if (evidence_.facts.has_tickets && spans_blocks_ && !evidence_.facts.publishes)
            return "If a lock guards this line, call __threadfence() before releasing it. Otherwise make the update "
                   "one step, with atomicAdd or another atomic function.";
        return "Each thread reads the old value and writes back a new one, so updates are lost. Make the update one "
               "step, with atomicAdd or another atomic function.";
    }

    std::string cure_for_mixed_access() const {
        const Event& plain = writer_.role.atomic ? other_ : writer_;
        constexpr std::string_view both = "An atomic access is safe only against other atomic ones.";
        if (!spans_blocks_ && !on_one_line()) return fmt::format("{} {}", both, barrier_between());
        if (plain.role.writes)
            return fmt::format(
                "{} If line {} sets a starting value, set it before the launch, with cudaMemset or cudaMemcpy; "
                "otherwise use atomicExch.",
                both, line_of(plain));
        return fmt::format(
            "{} If line {} needs the final value, read it in a later kernel or on the host; otherwise use the value "
            "that the atomic function returns, or cuda::atomic_ref's load().",
            both, line_of(plain));
    }

    std::string cure_for_work_in_place() const {
        if (spans_blocks_)
            return fmt::format(
                "This line overwrites elements of {} that other threads still have to read. Write the results to a "
                "second array, and swap the two between launches.",
                evidence_.array);
        return fmt::format(
            "If the line is repeated, call {0} after each round, where every thread reaches it. If threads read what "
            "others write in the same round, read into a variable, call {0}, and only then write.",
            barrier_call());
    }

    std::string cure_across_blocks() const {
        const auto [first, second] = in_program_order();
        if (evidence_.facts.has_atomic_loads && writer_.role.writes && !other_.role.writes)
            return fmt::format(
                "If a flag tells other blocks that line {0} is done, set it after line {0} with "
                "cuda::memory_order_release, and read it before line {1} with cuda::memory_order_acquire, both with "
                "cuda::thread_scope_device. Otherwise move line {1} to a second kernel.",
                line_of(writer_), line_of(other_));
        if (evidence_.facts.has_tickets && first->role.writes)
            return fmt::format(
                "If an atomic tells other blocks that line {0} is done, call __threadfence() between line {0} and that "
                "atomic. Otherwise move line {1} to a second kernel.",
                line_of(*first), line_of(*second));
        if (!first->role.writes)
            return fmt::format(
                "Line {} overwrites what other blocks read on line {}. Write to a second array, or move the write to a "
                "second kernel.",
                line_of(*second), line_of(*first));
        return fmt::format(
            "Split the kernel in two, with line {} in the first and line {} in the second: all blocks of a kernel "
            "finish before the next kernel starts.",
            line_of(*first), line_of(*second));
    }

    std::string barrier_between() const {
        const auto [first, second] = in_program_order();
        const bool repeats = leads_to(pc_of(*second), pc_of(*first), stops_at_barrier) &&
                             leads_to(pc_of(*first), pc_of(*second), stops_at_barrier);
        const bool comes_round = line_of(*second) < line_of(*first) && in_one_function();
        const std::string place = comes_round
                                      ? fmt::format("after line {}, before the loop comes round to line {} again",
                                                    line_of(*first), line_of(*second))
                                      : fmt::format("between lines {} and {}", line_of(*first), line_of(*second));
        return fmt::format("{} {} {}, where every thread reaches it{}.",
                           first->role.is_copy ? "Wait for the copy, and then call" : "Call", barrier_call(), place,
                           repeats ? ", and again at the end of the loop" : "");
    }

    bool in_one_function() const {
        return kernel_.info[pc_of(writer_)].function == kernel_.info[pc_of(other_)].function;
    }

    // As one thread would meet them, which need not be the order in which two threads happened to.
    std::pair<const Event*, const Event*> in_program_order() const {
        const bool onward = leads_to(pc_of(writer_), pc_of(other_), stops_at_barrier);
        const bool back = leads_to(pc_of(other_), pc_of(writer_), stops_at_barrier);
        bool writer_first =
            in_one_function() ? line_of(writer_) <= line_of(other_) : writer_.instruction <= other_.instruction;
        if (onward != back && !spans_blocks_) writer_first = onward;
        return writer_first ? std::pair{&writer_, &other_} : std::pair{&other_, &writer_};
    }

    const Evidence& evidence_;
    const Kernel& kernel_;
    CodePaths paths_;
    const Conflict& shown_;
    const Event& writer_;
    const Event& other_;
    bool spans_blocks_;
    std::pair<SourceLine, SourceLine> lines_;  // The writer's, and the other's.
};

}  // namespace

bool is_swap_loop_load(const Conflict& conflict) {
    const Role a = conflict.earlier.event.role;
    const Role b = conflict.later.event.role;
    return (a.seeds_swap && !a.atomic && b.atomic) || (b.seeds_swap && !b.atomic && a.atomic);
}

LapseWords lapse_words(Lapse::Kind kind) {
    switch (kind) {
        case Lapse::Kind::none:
            break;
        case Lapse::Kind::no_acquire:
            return {
                "A flag is set after the one access and read before the other, but a relaxed read orders nothing "
                "else: the thread may see the flag and yet stale data.",
                "this reads the flag, but is relaxed.",
                "Read the flag with cuda::memory_order_acquire, or call __threadfence() once it has been seen."};
        case Lapse::Kind::awaited_by_another:
            return {"A thread waits only for its own copies, and no barrier comes between that wait and this access.",
                    "the thread that started the copy waits for it here.",
                    "Wait first, and then call __syncthreads(): only after both have all the threads' copies ended."};
        case Lapse::Kind::group_left:
            return {"The copy is in one of the newest groups, which the latest wait does not cover.",
                    "this wait lets that group stay under way.",
                    "The number in a wait is how many of the newest groups may be unfinished: lower it, to 0 for none. "
                    "If the last trips of a loop copy nothing, let them commit an empty group all the same."};
        case Lapse::Kind::not_committed:
            return {"A wait covers only groups that have been committed, and this copy was in none.",
                    "this wait comes before the copy is committed.",
                    "Commit between the copy and the wait, with __pipeline_commit(), the pipeline's producer_commit() "
                    "or cp.async.commit_group."};
        case Lapse::Kind::mbarrier_not_awaited:
            return {
                "The copy reports its end to a barrier or a pipeline, which this thread has not waited at since. "
                "__syncthreads() waits for threads, not for their copies.",
                "",
                "First wait there, with the barrier's arrive_and_wait() or wait(), the pipeline's consumer_wait(), "
                "or mbarrier.try_wait until it succeeds."};
        case Lapse::Kind::bulk_not_awaited:
            return {"Nothing has waited for the copy. __syncthreads() waits for threads, not for their copies.", "",
                    "Let the thread that started it run cp.async.bulk.commit_group and cp.async.bulk.wait_group 0 "
                    "first, and then call __syncthreads(). With .read, the wait frees only the source."};
        case Lapse::Kind::not_awaited:
            return {"Nothing has waited for the copy. __syncthreads() waits for threads, not for their copies.", "",
                    "Commit the copy and wait for it first: with __pipeline_wait_prior, the pipeline's "
                    "consumer_wait(), cooperative_groups::wait or cp.async.wait_group. If other threads use the data, "
                    "call __syncthreads() after the wait."};
    }
    return {};
}

std::string missing_order_text(const Evidence& evidence) {
    if (const Lapse::Kind lapse = evidence.shown.lapse.kind; lapse != Lapse::Kind::none)
        return std::string(lapse_words(lapse).cause);
    const Role a = evidence.shown.earlier.event.role;
    const Role b = evidence.shown.later.event.role;
    if (a.atomic && b.atomic)
        return "The threads are in different blocks, and an atomic of block scope is atomic only within its block.";
    std::string text;
    switch (evidence.shown.reach()) {
        case Reach::lanes:
            text =
                "The two threads are lanes of one warp, but lanes need not move in step, and no __syncwarp() or "
                "__syncthreads() comes between the accesses.";
            break;
        case Reach::warps:
            text =
                "The two threads are in different warps, and no barrier that both take part in comes between the "
                "accesses.";
            break;
        case Reach::blocks:
            text = evidence.facts.has_barriers
                       ? "The two threads are in different blocks. Blocks run in any order, and __syncthreads() holds "
                         "only the threads of one block."
                       : "The two threads are in different blocks, and blocks run in any order.";
            break;
    }
    if (a.is_volatile || b.is_volatile) text += " Being volatile neither orders an access nor makes it atomic.";
    return text;
}

std::string cure_text(const Evidence& evidence) {
    return Diagnosis(evidence).cure();
}

}  // namespace warpchalk::race
