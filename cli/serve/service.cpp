#include "cli/serve/service.hpp"

#include <fmt/format.h>

#include "cli/serve/gzip.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::serve {
namespace {

// JSON may spell one byte with six.
constexpr u64 body_limit_for(u64 text_bytes) {
    return 6 * text_bytes + (u64{1} << 20);
}

u64 declared_length(const Call& call, u64 most_text_bytes) {
    // No form on another site can send this type.
    if (!lower_case(call.header("content-type")).starts_with("application/json") ||
        call.headers.contains("content-encoding"))
        throw Refusal(Status::wrong_type, "An order is sent as plain application/json.");
    const std::optional<u64> length = number_in<u64>(call.header("content-length"));
    if (!length || call.headers.contains("transfer-encoding"))
        throw Refusal(Status::length_required, "An order needs a Content-Length.");
    if (*length > body_limit_for(most_text_bytes))
        throw Refusal(Status::too_large, fmt::format("The code is larger than the server's limit of {} KiB.",
                                                     with_commas(most_text_bytes >> 10U)));
    return *length;
}

std::exception_ptr as_failure(const Refusal& refusal) {
    if (refusal.status == Status::busy || refusal.status == Status::too_often || refusal.status == Status::failed)
        return std::make_exception_ptr(site::TryLater(refusal.what()));
    if (refusal.status == Status::too_large || refusal.status == Status::not_offered)
        return std::make_exception_ptr(Unsupported(refusal.what()));
    return std::make_exception_ptr(InputError(refusal.what()));
}

// A page reads the refusal of an order, and a person that of a link.
Reply refused(const Call& call, const Refusal& refusal) {
    const bool is_order = call.method == "POST";
    Reply reply{refusal.status, is_order ? "application/json" : "text/plain; charset=utf-8",
                std::make_shared<const std::string>(is_order ? site::encode_failure(as_failure(refusal))
                                                             : fmt::format("{}\n", refusal.what()))};
    if (refusal.status == Status::busy || refusal.status == Status::too_often) reply.headers["Retry-After"] = "3";
    if (refusal.status == Status::wrong_method) reply.headers["Allow"] = is_order ? "GET, HEAD" : "GET, HEAD, POST";
    return reply;
}

}  // namespace

site::Offer own_offer() {
    if (sandbox_is_available()) return {.compiles = true};
    return {.lack =
                "This server compiles only in a sandbox, and its Linux allows neither Landlock (5.13 or later) nor "
                "user namespaces. Whoever runs it must turn one of them on."};
}

Service::Service(const Access& access, Shelf& shelf, Desk& desk, WorkerFiles scenarios)
    : access_(access), shelf_(shelf), desk_(desk), scenarios_(std::move(scenarios)) {}

const Sources& Service::files_of(const std::string& scenario) const {
    const auto found = scenarios_.find(scenario);
    if (found == scenarios_.end())
        throw Refusal(Status::bad_request, "The server no longer has this lesson or exercise. Load the page again.");
    return found->second;
}

Reply Service::take_order(const Call& call, bool is_kernel) {
    constexpr std::size_t longest_client_name = 64;
    if (call.method != "POST") throw Refusal(Status::wrong_method, "An order is sent by POST.");
    if (!offer_.compiles) throw Refusal(Status::not_offered, offer_.lack);
    const u64 length = declared_length(call, is_kernel ? site::most_kernel_bytes : site::most_program_bytes);
    const std::string client = call.peer + ' ' + call.header("warpchalk-client").substr(0, longest_client_name);
    const Held allowed = (is_kernel ? kernels_ : programs_).take(client, length);

    std::string text = call.read_body();
    const std::string scenario =
        is_kernel ? site::decode_kernel_order(text).scenario : site::decode_program_order(text).scenario;
    const Sources none;
    const Order order{std::move(text), scenario.empty() ? none : files_of(scenario), call.is_abandoned};
    Reply reply{.body = is_kernel ? desk_.compile_kernel(order) : desk_.run_program(order)};
    const bool is_json = reply.body->starts_with('{');
    reply.type = is_json ? "application/json" : "application/octet-stream";
    if (is_json && accepts_gzip(call)) {
        reply.body = std::make_shared<const std::string>(gzipped(*reply.body, 1));
        reply.headers["Content-Encoding"] = "gzip";
    }
    return reply;
}

Reply Service::route(const Call& call) {
    std::string path = access_.admit(call);
    if (path.empty()) return {.status = Status::found, .headers = {{"Location", access_.token() + '/'}}};
    path.erase(0, 1);
    if (path == site::kernel_route || path == site::program_route) return take_order(call, path == site::kernel_route);
    if (call.method != "GET" && call.method != "HEAD")
        throw Refusal(Status::wrong_method, "The site's files can only be read.");
    // The page orders what is not yet compiled ahead.
    const bool can_be_ordered = offer_.compiles && path.starts_with("compiled/");
    return shelf_.fetch(call, path.empty() ? "index.html" : path, !can_be_ordered);
}

Reply Service::answer(const Call& call) {
    Reply reply;
    try {
        reply = route(call);
    } catch (const Refusal& refusal) {
        reply = refused(call, refusal);
    } catch (const InputError& error) {
        reply = refused(call, {Status::bad_request, error.what()});
    } catch (const Unsupported& error) {
        reply = refused(call, {Status::too_large, error.what()});
    } catch (const std::exception&) {
        reply = refused(call, {Status::failed, "The server failed. This is no fault of your code."});
    }
    // The page has a policy of its own for what it loads, and may be shown in a frame.
    reply.headers.insert({{"Cache-Control", "no-store"},
                          {"Content-Security-Policy", "base-uri 'none'; form-action 'none'; object-src 'none'"},
                          {"Cross-Origin-Resource-Policy", "same-origin"},
                          {"Referrer-Policy", "same-origin"},
                          {"X-Content-Type-Options", "nosniff"},
                          {"X-Robots-Tag", "noindex"}});
    return reply;
}

}  // namespace warpchalk::serve
