#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/serve/worker/nursery.hpp"
#include "cuda/device/measure.hpp"
#include "cuda/toolchain/nvcc/cmake_support.hpp"
#include "cuda/toolchain/nvcc/stand_in.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

int refuse(std::string_view label, std::string_view message, int status) {
    const Palette palette = Palette::for_descriptor(STDERR_FILENO);
    const std::string lead = label.empty() ? "" : fmt::format("warpchalk: {} ", palette.paint(Ink::red, label));
    print_message(fmt::format("{}{}{}", lead, message, message.ends_with('\n') ? "" : "\n"));
    return status;
}

// Links to warpchalk have the names of the tools that it stands in for.
int dispatch(std::string_view called, std::vector<std::string> arguments) {
    called.remove_prefix(called.rfind('/') + 1);
    if (called == "warpchalk-nvcc" || called == "nvcc") return nvcc::stand_in(arguments);
    if (called == "warpchalk-link") return nvcc::stand_in_for_link_driver(std::move(arguments));
    if (called == "ld") return nvcc::stand_in_for_linker(arguments);
    if (!arguments.empty() && arguments.front() == "nvcc")
        return nvcc::stand_in({arguments.begin() + 1, arguments.end()});
    if (!arguments.empty() && arguments.front() == gpu::child_argument)
        return gpu::run_child(std::span(arguments).subspan(1));
    if (!arguments.empty() && arguments.front() == serve::worker_argument)
        return serve::run_worker(std::span(arguments).subspan(1));
    if (!arguments.empty() && arguments.front() == "--complete")
        return print_completions({arguments.begin() + 1, arguments.end()});
    return run_command_line(std::move(arguments));
}

// Otherwise the first files that are opened would take the place of those that are closed.
void fill_standard_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

int run_and_explain(int count, char** arguments) {
    try {
        return dispatch(arguments[0], {arguments + 1, arguments + count});
    } catch (const SourceError& error) {
        return refuse("", error.what(), exit_not_started);
    } catch (const InputError& error) {
        return refuse("error:", error.what(), exit_not_started);
    } catch (const Unsupported& error) {
        return refuse("unsupported:", error.what(), exit_unsupported);
    } catch (const std::bad_alloc&) {
        return refuse(
            "error:", "the run needs more memory than this computer has, or than the simulated GPU's limit of 80 GiB",
            exit_unsupported);
    } catch (const std::exception& error) {
        return refuse(
            "internal error:", fmt::format("{}; this is a fault in warpchalk, not in your code", error.what()),
            exit_unsupported);
    }
}

}  // namespace
}  // namespace warpchalk::cli

int main(int count, char** arguments) {
    warpchalk::cli::fill_standard_streams();
    // A reader that leaves early, as `head` does, must not cost the files that are still to be saved.
    std::signal(SIGPIPE, SIG_IGN);
    return warpchalk::cli::run_and_explain(count, arguments);
}
