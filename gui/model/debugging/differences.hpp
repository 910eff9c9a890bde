// "Why is my answer wrong?": the run's results beside a reference, and the way from a difference to its origin.
#pragma once

#include "gui/model/session/session.hpp"
#include "sim/reference/comparison.hpp"

namespace warpchalk::gui {

inline constexpr const char* difference_view_name = "difference";
// As the option `reference`, it means the run that is side by side.
inline constexpr const char* other_run_name = "beside";

struct GivenReference {
    reference::Reference file;
};

struct Differences {
    std::vector<std::shared_ptr<const reference::Comparison>> comparisons;  // The first is shown.
    std::string reason;                                                     // Why there are none.
};

const std::vector<reference::Result>& run_results(const Session& session);
// By the options `array`, `reference` and `tolerance`. It lasts until they change.
const Differences& differences(const Session& session);
// A result that differs from what is very likely the program's own reference; else null.
const reference::Comparison* wrong_result(const Session& session);

// An empty value is for the window's own choice.
struct CompareBy {
    std::string option;
    std::string value;
    void operator()(Session& session) const;
};

struct CompareWithFile {
    std::string path;
    void operator()(Session& session) const;
};

// It puts that run side by side.
struct CompareWithVariant {
    std::string knob;
    KnobValue value;
    void operator()(Session& session) const;
};

// That of `wrong_result`, whatever else was chosen.
void show_wrong_result(Session& session);

// Goes to the step that wrote a number of the comparison on show, and opens Origin there.
struct ExplainDifference {
    std::optional<std::size_t> index;  // Without it, the first that differs.
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
