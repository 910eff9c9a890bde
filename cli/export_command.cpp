#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/option_values.hpp"
#include "cli/window.hpp"
#include "sim/base/error.hpp"
#include "sim/report/exit_status.hpp"

namespace warpchalk::cli {

int run_export_command(const Request& request) {
    if (request.output.empty()) throw InputError("name the file to write, as in -o picture.png");
    if (!request.output.ends_with(".png") && !request.output.ends_with(".PNG")) {
        throw Unsupported(
            fmt::format("`export` writes PNG pictures only, and {} does not end in .png", request.output));
    }
    save_picture(request);
    return exit_clean;
}

void declare_export(Command& command) {
    Request& request = command.request;
    command.summary = "Save a picture of the window; needs no display";
    command.examples = "  warpchalk export coalescing --view memory --step 1 -o sectors.png";
    command.add_target();
    command.add_output("-o,--output", "The .png file to write", request.output);
    command.add("--size", "WxH", "In pixels (default 1600x900)",
                [&request](const std::string& text) { request.picture_size = picture_size_value(text); });
    command.add_place_options();
    command.add_run_options();
    command.run = run_export_command;
}

}  // namespace warpchalk::cli
