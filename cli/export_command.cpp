#include <fmt/format.h>

#include "cli/commands.hpp"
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

}  // namespace warpchalk::cli
