#include "gui/model/course/guess.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

bool has_cost(const Step& step) {
    return step.is_access_step && step.access && step.access->request.lanes != 0;
}

struct GuessAnswer {
    u32 count = 0;
    LaneMask lanes = 0;
    std::string noun;
};

std::optional<GuessAnswer> answer_at(const Moment& moment, GuessTopic topic) {
    if (topic == GuessTopic::lanes) {
        if (!moment.decision && !moment.accessed()) return std::nullopt;
        const LaneMask lanes = moment.decision ? moment.decision->held
                                               : moment.access->request().lanes | moment.access->step.access->faulted;
        return GuessAnswer{lane_count(lanes), lanes, "lane"};
    }
    if (!moment.accessed()) return std::nullopt;
    const ShownAccess& access = *moment.access;
    const u32 cost = access.step.access->cost.transactions;
    if (access.space() == Space::global) return GuessAnswer{cost, 0, std::string(moment.launch->machine().sector_noun)};
    if (access.space() == Space::shared) return GuessAnswer{cost, 0, "pass"};
    std::set<Address> addresses;
    for (const u32 lane : Lanes{access.request().lanes}) addresses.insert(access.request().addresses[lane]);
    return GuessAnswer{static_cast<u32>(addresses.size()), 0, "address"};
}

// As the source has it, since an element's number would be a hint.
std::string accessed_text(Run& run, const Moment& moment) {
    const LaneAccess& lane = moment.access->lanes.front();
    run.replay.seek(moment.position);
    const std::optional<inspect::SourceRange> range =
        run.inspector.access_range(*moment.step, run.replay.warp(), lane.lane);
    const SourceFile* file = range ? find_source(run.report().sources, range->file) : nullptr;
    if (file != nullptr && range->line == range->end_line && range->column - 1 < file->line(range->line).size())
        return std::string(file->line(range->line).substr(range->column - 1, range->end_column - range->column));
    return lane.array != nullptr ? inspect::array_title(*lane.array) : "memory";
}

void word_cost_question(const Moment& next, const std::string& noun, GuessQuestion& question) {
    const Machine& machine = next.launch->machine();
    const std::string width = counted(next.access->request().width, "byte");
    question.taking_part = next.access->request().lanes;
    if (next.access->space() == Space::global) {
        question.question = fmt::format("How many {}s move?", noun);
        question.hint = fmt::format("Each lane uses {}, and a {} is {} bytes.", width, noun, machine.sector_bytes);
    } else if (next.access->space() == Space::shared) {
        question.question = "How many passes does it take?";
        question.hint = fmt::format("Each lane uses {}, and there are {} banks of {} bytes.", width, machine.banks,
                                    Machine::bank_bytes);
    } else {
        question.question = "How many different addresses are served?";
        question.hint = fmt::format("{} memory serves one address at a time.",
                                    capitalised(std::string(space_word(next.access->space()))));
    }
}

}  // namespace

std::optional<GuessQuestion> guess_question(const Session& session) {
    Run& run = *session.run;
    if (!session.guess_open() || session.moment.position == run.replay.end()) return std::nullopt;
    const auto& guess = session.guess;
    const Moment next = moment_at(run, session.moment.position + 1, std::nullopt);
    const std::optional<GuessAnswer> answer = answer_at(next, *guess.topic);
    if (!answer) return std::nullopt;

    GuessQuestion question{
        .topic = *guess.topic, .lanes = next.lanes_in(next.warp.warp), .typed = guess.typed, .picked = guess.picked};
    question.heading = fmt::format("{} · warp {} · {}", block_text(*next.launch, next.warp.block), next.warp.warp,
                                   counted(question.lanes, "lane"));
    if (next.step->where->known())
        question.line =
            fmt::format("line {}: {}", next.step->where->line, quoted_code(run.report().sources, *next.step->where));
    question.taking_part = first_lanes(question.lanes);
    question.hint = "Type a number, or click the lanes.";
    if (next.accessed()) {
        constexpr std::array verbs{"read", "write", "update"};
        question.caption =
            fmt::format("{} is about to {} {}.", warp_text(next, true),
                        verbs[static_cast<std::size_t>(next.access->request().kind)], accessed_text(run, next));
        question.question = "How many lanes take part?";
    } else {
        question.caption = fmt::format("{} is about to test {}.", warp_text(next, true), next.decision->condition);
        question.question = "For how many lanes is it true?";
        question.taking_part = next.step->active;
    }
    if (question.topic == GuessTopic::cost) word_cost_question(next, answer->noun, question);
    if (question.topic == GuessTopic::lanes) question.choices.push_back(0);
    for (u32 choice = 1; choice <= next.warp_size(); choice = next.warp_size() <= 8 ? choice + 1 : choice * 2)
        question.choices.push_back(choice);
    return question;
}

std::optional<GuessVerdict> guess_verdict(const Session& session) {
    using Mark = GuessVerdict::Mark;
    const auto& guess = session.guess;
    if (!guess.topic || !guess.about || guess.about != session.moment.step_name() || own_steps(session) != nullptr)
        return std::nullopt;
    const std::optional<GuessAnswer> answer = answer_at(session.moment, *guess.topic);
    if (!answer) return std::nullopt;
    std::string truth = counted(answer->count, answer->noun);
    if (answer->lanes != 0) truth += fmt::format(" ({})", lanes_text(answer->lanes));
    if (guess.typed.empty()) return GuessVerdict{Mark::unanswered, fmt::format("The answer is {}.", truth)};
    if (guess.typed != std::to_string(answer->count))
        return GuessVerdict{Mark::wrong, fmt::format("Not {}: the answer is {}.", guess.typed, truth)};
    if (guess.picked != 0 && guess.picked != answer->lanes)
        return GuessVerdict{Mark::wrong,
                            fmt::format("The right number, but other lanes: {}.", lanes_text(answer->lanes))};
    return GuessVerdict{Mark::right, fmt::format("Right: {}.", truth)};
}

void AskForGuess::operator()(Session& session) const {
    constexpr u64 farthest = 400'000;
    const GuessTopic asked = topic.value_or(session.view == "divergence" ? GuessTopic::lanes : GuessTopic::cost);
    Run& run = *session.run;
    const Position now = session.moment.position;
    std::optional<Step> found;
    run.replay.play({now, now + farthest}, [&](const Step& step, const WarpView& warp) {
        if (session.only_followed && !takes_part(session.moment.chosen, step)) return true;
        if (asked == GuessTopic::cost ? has_cost(step) : step.is_access_step || run.inspector.decision(step, warp))
            found = step;
        return !found;
    });
    if (!found) {
        session.notice = now + farthest < run.replay.end() ? "No access comes soon. Move on, and ask again."
                                                           : "There is no later access to ask about.";
        return;
    }
    session.playback.playing = false;
    move_to(session, found->position - 1);
    if (own_steps(session) != nullptr) session.view = "memory";
    session.guess = {asked, session.moment.step_name(), found->name};
}

void TypeGuess::operator()(Session& session) const {
    constexpr std::size_t most_digits = 3;
    auto& guess = session.guess;
    if (std::exchange(guess.picked, 0) != 0 || guess.typed == "0") guess.typed.clear();
    if (typed >= '0' && typed <= '9') {
        if (guess.typed.size() < most_digits) guess.typed += typed;
    } else if (!guess.typed.empty()) {
        guess.typed.pop_back();
    }
}

void PickGuessedLane::operator()(Session& session) const {
    auto& guess = session.guess;
    guess.picked ^= lane_bit(lane);
    guess.typed = guess.picked == 0 ? "" : std::to_string(lane_count(guess.picked));
}

void RevealGuess::operator()(Session& session) const {
    if (!guess_question(session)) return;
    move_to(session, session.moment.position + 1);
    auto& guess = session.guess;
    guess.about = session.moment.step_name();
    if (choice) {
        guess.typed = std::to_string(*choice);
        guess.picked = 0;
    }
    session.view = guess.topic == GuessTopic::cost ? "memory" : "divergence";
}

void drop_guess(Session& session) {
    session.guess = {};
}

}  // namespace warpchalk::gui
