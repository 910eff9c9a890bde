#include "gui/model/session/timeline_model.hpp"

#include <fmt/format.h>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/own_steps.hpp"

namespace warpchalk::gui {

std::string_view unit_word(Unit unit) {
    return unit_names[static_cast<std::size_t>(unit)];
}

TimelineModel timeline_model(const Session& session) {
    if (const OwnSteps* own = own_steps(session)) return own->timeline(session);
    Replay& replay = session.run->replay;
    const Moment& moment = session.moment;
    const u64 count = replay.count(session.unit);
    // "line 4 of 28" would be read as a line of the source.
    const std::string_view unit = session.unit == Unit::line ? "step" : unit_word(session.unit);
    const auto place = [&](u64 number) {
        return fmt::format("{} {} of {}", unit, with_commas(number), with_commas(count));
    };

    TimelineModel model{.share = timeline_share(session),
                        .widest_label = "after " + place(count),
                        .unit = session.unit,
                        .only_followed = session.only_followed};
    const u64 number = replay.number_at(session.unit, moment.position);
    if (!moment.step) {
        model.label = "start · " + counted(count, unit);
    } else if (counts_as(*moment.step, session.unit)) {
        model.label = place(number);
    } else if (moment.position == replay.end()) {
        model.label = "end · " + counted(count, unit);
    } else {
        model.label = number == 0 ? fmt::format("before {} 1", unit) : "after " + place(number);
    }
    for (const Landmark& mark : session.run->landmarks(session.unit)) {
        if (mark.kind == Landmark::Kind::finding && session.withholding_findings()) continue;
        model.ticks.push_back({timeline_share(session, mark.steps), mark.kind, mark.finding});
    }
    return model;
}

}  // namespace warpchalk::gui
