#include "gui/views/memory_waiting.hpp"

#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/waiting/waiting_painters.hpp"

namespace warpchalk::gui {

Stage with_queues_or_copies(const Session& session, Stage layout) {
    const auto option = session.show.find("memory");
    const std::string_view wanted = option != session.show.end() ? std::string_view(option->second) : "auto";
    const std::optional<CopiesPicture> copies = copies_picture(session);
    const bool copies_first = copies && (copies->of_step || wanted == "copies");
    const std::optional<QueuePicture> queues = copies_first ? std::nullopt : queue_picture(session);
    // A refused access matters more, and the usual picture has it.
    const bool refused = session.moment.accessed() && session.moment.step->access->faulted != 0;
    if ((!copies && !queues) || refused) return layout;

    Stage stage = std::move(layout);
    const bool shown = wanted != "layout" && (copies_first || queues);
    if (shown) {
        stage.caption = queues ? queues->caption : copies->caption;
        stage.draw = [copies, queues](Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
            if (queues) return draw_queues(canvas, *queues, area, playback.travel(), commands);
            draw_copies(canvas, *copies, area, playback.travel());
        };
    }
    // Each choice gives way to the step's own picture where that is the one asked for.
    const bool own = queues || copies->of_step;
    const SetShown other{"memory", shown == own ? (shown ? "layout" : "copies") : "auto"};
    stage.keys.push_back({'g', "Copies in flight or queues of atomics, or else sectors and banks", other});
    if (session.look.present) return stage;
    const std::string label = shown ? "Sectors and banks" : queues ? "Queues" : "Copies in flight";
    stage.draw = [draw = std::move(stage.draw), label, other](Canvas& canvas, Rect area, const Playback& playback,
                                                              Commands& commands) {
        Rect row = area.cut_bottom(21, 2);
        if (small_button(canvas, row, "memory picture", label, "The other picture (g)")) commands.emplace_back(other);
        draw(canvas, area, playback, commands);
    };
    return stage;
}

}  // namespace warpchalk::gui
