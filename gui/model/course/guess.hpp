// Predict, then reveal, on any kernel. The run stops one instruction short of the step in question, so that no panel
// can show that step, and the totals that would give it away are withheld.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct GuessQuestion {
    GuessTopic topic = GuessTopic::cost;
    std::string caption;  // "Warp 0 is about to read in[i * stride]."
    std::string heading;
    std::string line;      // "line 5: out[i] = in[i * stride];"
    std::string question;  // "How many sectors move?"
    std::string hint;
    u32 lanes = 0;
    LaneMask taking_part = 0;  // All of them, where that is the question.
    std::vector<u32> choices;
    std::string typed;
    LaneMask picked = 0;
};

struct GuessVerdict {
    enum class Mark : u8 { unanswered, right, wrong };

    Mark mark = Mark::unanswered;
    std::string text;
};

std::optional<GuessQuestion> guess_question(const Session& session);
// While the run stands at the step that was asked about.
std::optional<GuessVerdict> guess_verdict(const Session& session);

// With no topic, lanes in the Divergence view and cost elsewhere.
struct AskForGuess {
    std::optional<GuessTopic> topic;
    void operator()(Session& session) const;
};

// A digit, or any other character to rub out the last.
struct TypeGuess {
    char typed = 0;
    void operator()(Session& session) const;
};

struct PickGuessedLane {
    u32 lane = 0;
    void operator()(Session& session) const;
};

// Takes the step, in the view that shows the answer.
struct RevealGuess {
    std::optional<u32> choice;  // In place of what was typed.
    void operator()(Session& session) const;
};

void drop_guess(Session& session);

}  // namespace warpchalk::gui
