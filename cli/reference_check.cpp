#include "cli/reference_check.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "cuda/runner/run_program.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/origin/fold.hpp"
#include "sim/reference/explanation.hpp"
#include "sim/reference/numbers/numbers_file.hpp"
#include "sim/report/json_report.hpp"

namespace warpchalk::cli {

ReferenceKind kind_of_reference(const std::string& word) {
    if (word.empty() || word == "host") return ReferenceKind::likeliest;
    if (has_extension(word, ".cu") || has_extension(word, ".chalk") || has_extension(word, ".toml"))
        return ReferenceKind::target;
    if (reference::is_numbers_file(word)) return ReferenceKind::file;
    if (word.find('/') == std::string::npos)
        return word.find('=') != std::string::npos ? ReferenceKind::knob : ReferenceKind::host_array;
    const bool runs = is_file(word) ? is_executable(word) : exists_in_any_case(word + "/scenario.toml");
    return runs ? ReferenceKind::target : ReferenceKind::file;
}

ReferenceCheck::ReferenceCheck(const Request& request, const Target& target, const Settings& defaults)
    : request_(request),
      target_(target),
      defaults_(defaults),
      kind_(kind_of_reference(request.reference)),
      other_(request) {
    const std::string& word = request.reference;
    other_.record.clear();
    if (kind_ == ReferenceKind::file)
        file_ = reference::file_reference(read_file(word, reference::most_numbers_file_bytes), word);
    if (kind_ == ReferenceKind::target) other_.target = {word};
    if (kind_ == ReferenceKind::target && has_extension(word, ".chalk")) other_ = {.target = {word}};
    if (kind_ == ReferenceKind::knob) {
        if (!target.scenario())
            throw InputError(fmt::format("--reference {} needs knobs, which only lessons and scenarios have", word));
        other_.assignments.push_back(word);
        knob_values(target.scenario()->knobs, other_.assignments);
    }
    if (kind_ == ReferenceKind::target) require_known_word(word, "file");
}

std::vector<reference::Reference> ReferenceCheck::references_for(Replay& replay,
                                                                 std::span<const reference::Result> results,
                                                                 const RunControl& control) const {
    if (file_) return {*file_};
    if (kind_ != ReferenceKind::knob && kind_ != ReferenceKind::target)
        return reference::own_references(replay, results, request_.reference);
    Target other(other_, defaults_);
    if (!input_.rewind() && other.reads_input())
        print_message("warpchalk: standard input is a pipe, so the reference gets only what the first run left.\n");
    Replay theirs(other.recording(), control);
    if (exit_status(theirs.report()) == exit_unsupported || theirs.report().interrupted)
        throw Unsupported(fmt::format("Nothing was compared, since {} does not run to its end.", request_.reference));
    return reference::run_references(theirs, request_.reference, results);
}

int ReferenceCheck::finish(const Report& report) const {
    const auto save = [&](std::string_view differences) {
        if (!request_.json.empty()) save_file(request_.json, json_report(report, "differences", differences));
    };
    if (target_.recorded() == nullptr || report.interrupted || exit_status(report) == exit_unsupported) {
        print_message("Nothing was compared, since the run did not come to its end.\n");
        save("null");
        return std::max(exit_status(report), exit_failed);
    }
    const WatchedRun watched(request_, WatchedRun::KernelOutput::dropped);
    Replay replay(std::make_shared<const Recording>(*target_.recorded()), watched.control());
    if (replay.report().interrupted || exit_status(replay.report()) == exit_unsupported)
        throw Unsupported("Nothing was compared, since the replay was stopped.");
    const std::vector<reference::Result> results = reference::results_of(replay);
    if (results.empty()) throw InputError("Nothing can be compared, since no kernel left a result.");
    const std::vector<reference::Reference> references = references_for(replay, results, watched.control());
    reference::Question question{request_.array, kind_ == ReferenceKind::host_array ? request_.reference : ""};
    if (!request_.tolerance.empty()) question.tolerance = reference::tolerance_value(request_.tolerance);
    const std::vector<reference::Comparison> comparisons = compare_results(replay, results, references, question);
    if (comparisons.empty())
        throw InputError(kind_ == ReferenceKind::knob || kind_ == ReferenceKind::target
                             ? fmt::format("Nothing can be compared, since {} has no such result.", request_.reference)
                             : "Nothing can be compared, since the host has no array as long as a result, other than "
                               "inputs. Give --reference a .npy or text file.");
    const reference::Explanation explanation = explain_comparisons(
        replay, comparisons, Palette::for_descriptor(STDERR_FILENO), {.values = values_worth_folding});
    print_message(explanation.text);
    save(explanation.json);
    return comparisons.front().differing != 0 ? exit_failed : exit_status(report);
}

}  // namespace warpchalk::cli
