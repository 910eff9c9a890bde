#include "gui/model/debugging/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "sim/base/error.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/origin/fold.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::gui {
namespace {

struct KnownDifferences {
    std::optional<std::vector<reference::Result>> results;
    std::optional<Differences> unasked;
    ViewOptions options;
    std::shared_ptr<const GivenReference> file;
    std::weak_ptr<Run> other;
    std::optional<Differences> asked;
};

constexpr std::array<const char*, 3> comparing_options{"array", "reference", "tolerance"};

bool came_to_end(const Run& run) {
    return exit_status(run.report()) != exit_unsupported && !run.report().interrupted;
}

// It takes the reference's name out of the question, unless that chooses among the run's own.
std::vector<reference::Reference> references_meant(const Session& session, reference::Question& question) {
    Replay& replay = session.run->replay;
    const std::string name = std::exchange(question.reference, {});
    if (session.reference && name == session.reference->file.name) return {session.reference->file};
    if (name == other_run_name || (name.empty() && session.beside.run && replay.recording().host_arrays.empty())) {
        if (!session.beside.run) throw InputError("No run is side by side any more. Choose another reference.");
        if (!came_to_end(*session.beside.run)) throw InputError("The other run did not come to its end.");
        const std::string label = side_labels(session)[1];
        const bool names_change = !label.empty() && session.beside.knobs != session.knobs;
        return reference::run_references(session.beside.run->replay, names_change ? label : "the other run",
                                         run_results(session));
    }
    question.reference = name;
    return reference::own_references(replay, run_results(session), name);
}

Differences find_differences(const Session& session, ViewOptions options) {
    if (!came_to_end(*session.run)) return {.reason = "The run did not come to its end, so it has no result."};
    if (run_results(session).empty()) return {.reason = "No kernel leaves a result to compare."};
    Differences found{.reason =
                          "To see where a result is wrong, choose a reference below: another variant, or a .npy or "
                          "text file, which you can also drop here. A program's own is found by itself."};
    try {
        reference::Question question{options["array"], options["reference"]};
        if (!options["tolerance"].empty()) question.tolerance = reference::tolerance_value(options["tolerance"]);
        const std::vector<reference::Reference> references = references_meant(session, question);
        for (reference::Comparison& one :
             compare_results(session.run->replay, run_results(session), references, question))
            found.comparisons.push_back(std::make_shared<const reference::Comparison>(std::move(one)));
    } catch (const std::runtime_error& obstacle) {
        found.reason = obstacle.what();
    }
    return found;
}

const Differences& unasked_differences(const Session& session) {
    std::optional<Differences>& known = session.run->cache<KnownDifferences>().unasked;
    if (!known) known = find_differences(session, {});
    return *known;
}

}  // namespace

const std::vector<reference::Result>& run_results(const Session& session) {
    auto& results = session.run->cache<KnownDifferences>().results;
    if (!results) results = reference::results_of(session.run->replay);
    return *results;
}

const Differences& differences(const Session& session) {
    ViewOptions options;
    for (const char* key : comparing_options)
        if (const auto found = session.show.find(key); found != session.show.end()) options.insert(*found);
    if (options.empty() && !session.run->replay.recording().host_arrays.empty()) return unasked_differences(session);
    KnownDifferences& known = session.run->cache<KnownDifferences>();
    if (!known.asked || known.options != options || known.file != session.reference ||
        known.other.lock() != session.beside.run) {
        known.asked = find_differences(session, options);
        known.options = options;
        known.file = session.reference;
        known.other = session.beside.run;
    }
    return *known.asked;
}

const reference::Comparison* wrong_result(const Session& session) {
    if (session.run->replay.recording().host_arrays.empty()) return nullptr;
    const auto& comparisons = unasked_differences(session).comparisons;
    const bool is_wrong = !comparisons.empty() && comparisons.front()->is_likely && comparisons.front()->first;
    return is_wrong ? comparisons.front().get() : nullptr;
}

void CompareBy::operator()(Session& session) const {
    session.show[option] = value;
    if (value.empty()) session.show.erase(option);
    session.playback.playing = false;
    ShowView{difference_view_name}(session);
}

void CompareWithFile::operator()(Session& session) const {
    const std::string name = std::filesystem::path(path).filename().string();
    const std::string bytes = session.files().read(path, reference::most_numbers_file_bytes);
    session.reference = std::make_shared<const GivenReference>(GivenReference{reference::file_reference(bytes, name)});
    session.failure.clear();
    CompareBy{"reference", name}(session);
}

void CompareWithVariant::operator()(Session& session) const {
    const Setup own{.knobs = session.knobs, .settings = session.settings};
    show_beside(session, setup_with_knobs(session, own, {{knob, value}}).get());
    CompareBy{"reference", other_run_name}(session);
}

void show_wrong_result(Session& session) {
    for (const char* key : comparing_options) CompareBy{key, ""}(session);
}

void ExplainDifference::operator()(Session& session) const {
    const Differences& found = differences(session);
    if (found.comparisons.empty()) return;
    const std::shared_ptr<const reference::Comparison> comparison = found.comparisons.front();
    const std::optional<std::size_t> at = index ? index : comparison->first;
    if (!at || *at >= comparison->found.size()) {
        session.notice = "No element differs.";
        return;
    }
    OriginLimits limits = patient_limits(session);
    limits.values = values_worth_folding;
    show_value(session, comparison->origin_at(session.run->replay, *at, limits));
    session.notice = fmt::format("{} is {}, and the reference has {}.", comparison->name_of(*at),
                                 comparison->found.text(*at), comparison->expected.text(*at));
}

}  // namespace warpchalk::gui
