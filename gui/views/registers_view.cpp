#include "gui/views/registers/register_painters.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {

Stage prepare_registers_view(const Session& session) {
    const auto model = std::make_shared<const RegistersModel>(registers_model(session));
    Stage stage{model->caption, thread_details(session)};
    if (!model->side.empty()) {
        stage.details.side_heading = model->side_heading;
        stage.details.side = model->side;
    }
    stage.draw = [model, presenting = session.look.present](Canvas& canvas, Rect area, const Playback& playback,
                                                            Commands& commands) {
        draw_registers(canvas, *model, area, playback, presenting, commands);
    };
    stage.keys = {{'g', "This step, variables, shuffle or fragments", next_registers_picture},
                  {'o', "Lanes or values in a fragment", toggle_fragment_values},
                  {']', "Next shuffle, vote or fragment", GoToExchange{Way::forwards}},
                  {'[', "Previous shuffle, vote or fragment", GoToExchange{Way::backwards}}};
    return stage;
}

}  // namespace warpchalk::gui
