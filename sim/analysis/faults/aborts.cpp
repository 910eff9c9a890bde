// Failed assertions, traps, and recursion that outgrows the stack.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

struct AbortedLine {
    Occurrence occurrence;
    std::string assertion;
    std::vector<std::string> values;  // "label = 4"
    ThreadSet threads;
    u64 stack_bytes = 0;
    std::size_t depth = 0;
};

std::vector<std::string> values_in_assertion(const WarpView& warp, u32 lane, std::string_view assertion) {
    const std::vector<inspect::Token> words = inspect::c_tokens(assertion);
    std::vector<std::string> values;
    for (const inspect::Variable& variable : inspect::variables(warp, lane))
        if (!variable.value.empty() && variable.value != variable.name &&
            std::ranges::count(words, variable.name, &inspect::Token::text) != 0)
            values.push_back(fmt::format("{} = {}", variable.name, variable.value));
    return values;
}

class Aborts final : public Observer {
public:
    Aborts(const Launch& launch, const GlobalMemory& /*memory*/) : Observer(faults), launch_(launch) {}

    void on_abort(const WarpView& warp, const Abort& abort) override {
        const auto [line, added] = lines_.try_emplace(warp.kernel().info[warp.user_pc()].line_id);
        const u32 lane = lowest_lane(abort.lanes);
        if (added)
            line->second = {
                Occurrence::at(warp, lane), abort.assertion,    values_in_assertion(warp, lane, abort.assertion), {},
                abort.stack_bytes,          warp.stack().size()};
        line->second.threads.add(warp, abort.lanes);
    }

    void report(Findings& findings) const {
        for (const auto& [line_id, line] : lines_) {
            Finding finding = line.stack_bytes != 0 ? stack_finding(line) : assertion_finding(line);
            if (!finding.where.known()) finding.where = launch_.where;
            finding.details.emplace_back("This stops the kernel, and the program's later CUDA calls fail.");
            // On a GPU no thread would have carried on without those that stopped.
            findings.add(std::move(finding),
                         {FindingKind::barrier_divergence, FindingKind::warp_sync, FindingKind::uninitialized});
        }
    }

private:
    Finding assertion_finding(const AbortedLine& line) const {
        Finding finding = finding_about(
            FindingKind::assertion, launch_, line.occurrence, line.threads,
            line.assertion.empty() ? "runs into a trap." : fmt::format("fails the assertion `{}`.", line.assertion));
        if (!line.values.empty()) finding.details.push_back(fmt::format("In that thread, {}.", listed(line.values)));
        if (!line.assertion.empty() && !inspect::is_as_written(*launch_.kernel, 0))
            finding.advice = "To see the values of its local variables too, check it with --build as-written.";
        return finding;
    }

    // The launch is to blame, since that is where the stack's size is settled.
    Finding stack_finding(const AbortedLine& line) const {
        Finding finding =
            finding_about(FindingKind::invalid_launch, launch_, line.occurrence, line.threads,
                          fmt::format("overflows its stack in a recursion: {} deep, it needs {}, and a thread has {}.",
                                      counted(line.depth, "call"), counted(line.stack_bytes, "byte"),
                                      with_commas(launch_.stack_bytes)));
        finding.related = {{line.occurrence.where, "This call finds no room.", finding.step, finding.thread}};
        finding.where = launch_.where.known() ? launch_.where : finding.where;
        finding.callers.clear();
        finding.advice = fmt::format(
            "If the recursion does end, call cudaDeviceSetLimit(cudaLimitStackSize, bytes) before the launch, with "
            "about {} bytes for each level; or use a loop.",
            line.stack_bytes / line.depth);
        return finding;
    }

    const Launch& launch_;
    std::map<u32, AbortedLine> lines_;  // By line.
};

}  // namespace

std::unique_ptr<Analysis> make_aborts(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<Aborts>>(memory);
}

}  // namespace warpchalk
