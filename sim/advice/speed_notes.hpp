// Gathers advice on speed while a run goes on, and gives it at the end, when all that it would save is known.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/advice/copy_note.hpp"
#include "sim/advice/ranking.hpp"
#include "sim/analysis/common/findings.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {
namespace advice {
struct NoteKind;
struct Subject;
}  // namespace advice

class SpeedNotes {
public:
    explicit SpeedNotes(GlobalMemory& memory) : memory_(memory) {}

    void before(const HostEvent& event) { copies_.see(event, memory_); }
    // After the analyses, and once the launch has whatever estimate it gets.
    void end_launch(const Launch& launch, const LaunchReport& report, const Findings& findings);
    // Once it has its other findings and its timeline.
    void add_to(Report& report, const Findings& findings) const;

private:
    struct Draft {
        std::optional<Finding> note;
        bool counts_show_it = false;
        double saved = 0;  // In the launch that its words are about.
    };

    void draft(const advice::NoteKind& kind, const advice::Subject& subject, double saved, bool counts_show_it);

    GlobalMemory& memory_;
    std::vector<Draft> drafts_;
    std::map<std::tuple<const Kernel*, FindingKind, SourceLine>, std::size_t> places_;
    advice::CopyNote copies_;
};

// Gives a run as written the estimates of the same run optimised, and ranks its notes by them. It changes nothing, and
// is false, if the two made different launches.
bool borrow_estimates(const Report& optimised, Report& report);

}  // namespace warpchalk
