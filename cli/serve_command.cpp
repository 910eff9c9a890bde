#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/option_values.hpp"
#include "cli/serve/class_token.hpp"
#include "cli/serve/http/http_server.hpp"
#include "cli/serve/service.hpp"
#include "scenarios/site/pack/pack_site.hpp"
#include "sim/base/cores.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

struct ServeOptions {
    std::vector<std::string> targets;
    serve::Listening listening;
    bool renews_token = false;
};

// There is nothing to save, and the nursery clears up after any end.
void end_at_signals() {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { _exit(exit_clean); });
}

// The class may be at work by now, and can do without most of this, so a failure does not end the server.
void compile_ahead_quietly(const site::Site& site, serve::Shelf& shelf) {
    constexpr int background_priority = 10;
    setpriority(PRIO_PROCESS, 0, background_priority);  // Of this thread alone.
    try {
        shelf.add(site.finish([](const std::string&) {}));
        print_message("All is compiled ahead: the page now also works offline.\n");
    } catch (const std::exception& error) {
        print_message(fmt::format(
            "warpchalk: error: {}\nUntil that is mended, the site lacks its programs and recordings, and does not work "
            "offline.\n",
            error.what()));
    }
    shelf.note_complete();
}

void announce_links(const serve::Access& access, const serve::Listening& listening, u16 port,
                    const site::Offer& offer) {
    for (const std::string& link : access.links(port)) print_output(link + '\n');
    if (!listening.url.empty()) print_message(fmt::format("It listens on {}:{}.\n", listening.host, port));
    print_message(listening.is_private()
                      ? "Only this computer can open that link. For a class, add --host 0.0.0.0. Ctrl-C stops.\n"
                      : "Whoever has that link can run code on this computer, in a sandbox. Ctrl-C stops.\n");
    if (!offer.compiles) print_message(fmt::format("warpchalk: warning: students cannot edit. {}\n", offer.lack));
}

int run_serve_command(const ServeOptions& options, u32 cores) {
    end_at_signals();
    serve::HttpServer server(options.listening);
    const serve::Access access(options.listening,
                               serve::class_token(!options.listening.is_private(), options.renews_token));
    serve::Desk desk(cores);
    const site::Offer offer = serve::own_offer();
    const site::Site site(options.targets, offer);
    serve::Shelf shelf;
    shelf.add(site.first());
    serve::Service service(access, shelf, desk, serve::worker_files(site.scenarios()));

    announce_links(access, options.listening, server.port(), offer);
    const std::jthread background([&] { compile_ahead_quietly(site, shelf); });
    server.serve([&](const serve::Call& call) { return service.answer(call); });
    throw Unsupported("Linux no longer lets the server take connections");
}

}  // namespace

void declare_serve(Command& command) {
    command.summary = "Serve that site with a compiler behind it, and print the link";
    command.usage = "[TARGETS...] [OPTIONS]";
    command.examples =
        "  warpchalk serve\n"
        "  warpchalk serve homework-2/ --host 0.0.0.0\n"
        "  warpchalk serve --url https://cs.example.edu/gpu";
    auto& options = command.own<ServeOptions>();
    serve::Listening& listening = options.listening;
    command.add_words("TARGETS", "As for `site`: lessons, exercises, lectures, programs and recordings",
                      options.targets);
    command.add("--host", "ADDRESS", "Listen there (default 127.0.0.1); 0.0.0.0 for this computer's networks",
                [&listening](const std::string& text) {
                    if (text.empty()) throw InputError("expected an address, such as 0.0.0.0");
                    listening.host = text;
                });
    command.add("--port", "N", fmt::format("The port (default {}); 0 for any that is free", listening.port),
                [&listening](const std::string& text) {
                    listening.port = static_cast<u16>(small_number_value(text, 0, std::numeric_limits<u16>::max()));
                });
    command.add("--url", "URL", "The address that students use, behind a proxy or by another name",
                [&listening](const std::string& text) { listening.url = serve::public_url_value(text); });
    command.add_flag("--new-token", "Change the class token, so that earlier links stop working", options.renews_token);
    command.add_jobs();
    command.run = [&options](const Request& request) {
        return run_serve_command(options, request.jobs.value_or(usable_cores()));
    };
}

}  // namespace warpchalk::cli
