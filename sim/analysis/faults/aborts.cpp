#include "sim/analysis/faults/aborts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analysis/common/culprits.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

struct AbortedLine {
    Culprit culprit;
    std::string assertion;
    std::vector<std::string> values;  // "label = 4"
    ThreadSet threads;
};

using AbortedLines = std::map<u32, AbortedLine>;

std::vector<std::string> values_in_assertion(const WarpView& warp, u32 lane, std::string_view assertion) {
    const std::vector<inspect::Token> words = inspect::c_tokens(assertion);
    std::vector<std::string> values;
    for (const inspect::Variable& variable : inspect::variables(warp, lane))
        if (!variable.value.empty() && variable.value != variable.name &&
            std::ranges::count(words, variable.name, &inspect::Token::text) != 0)
            values.push_back(fmt::format("{} = {}", variable.name, variable.value));
    return values;
}

class AbortWatcher final : public BlockObserver {
public:
    explicit AbortWatcher(AbortedLines& committed) : BlockObserver(faults), committed_(committed) {}

    void on_abort(const WarpView& warp, const Abort& abort) override {
        const auto [line, added] = lines_.try_emplace(warp.kernel().info[warp.user_pc()].line_id);
        const u32 lane = lowest_lane(abort.lanes);
        if (added)
            line->second = {Culprit::at(warp, lane), abort.assertion, values_in_assertion(warp, lane, abort.assertion)};
        line->second.threads.add(warp, abort.lanes);
    }

    void commit() override {
        for (const auto& [line_id, line] : lines_)
            committed_.try_emplace(line_id, line).first->second.threads.merge(line.threads);
    }

private:
    AbortedLines& committed_;
    AbortedLines lines_;
};

class Aborts final : public Analysis {
public:
    std::unique_ptr<BlockObserver> watch(const Launch& /*launch*/) override {
        return std::make_unique<AbortWatcher>(lines_);
    }

    void end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) override {
        for (const auto& [line_id, line] : std::exchange(lines_, {})) {
            Finding finding =
                finding_about(FindingKind::assertion, launch, line.culprit, line.threads,
                              line.assertion.empty() ? "runs into a trap."
                                                     : fmt::format("fails the assertion `{}`.", line.assertion));
            if (!finding.where.known()) finding.where = launch.where;
            if (!line.values.empty())
                finding.details.push_back(fmt::format("In that thread, {}.", listed(line.values)));
            if (!line.assertion.empty() && !inspect::is_as_written(*launch.kernel, 0))
                finding.advice = "To see the values of its local variables too, check it with --build as-written.";
            finding.details.emplace_back("This stops the kernel, and the program's later CUDA calls fail.");
            // On a GPU no thread would have carried on without those that stopped.
            findings.add(std::move(finding),
                         {FindingKind::barrier_divergence, FindingKind::warp_sync, FindingKind::uninitialized});
        }
    }

private:
    AbortedLines lines_;
};

}  // namespace

std::unique_ptr<Analysis> make_aborts() {
    return std::make_unique<Aborts>();
}

}  // namespace warpchalk
