#include "cli/serve/http/http_server.hpp"

#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 900'000
#include <fmt/format.h>
#include <httplib.h>
#include <sys/resource.h>

#include <semaphore>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::serve {
namespace {

constexpr std::ptrdiff_t most_connections = 2'000;
constexpr std::chrono::seconds most_silence{10};
constexpr std::chrono::seconds most_idleness{2};
constexpr std::chrono::seconds longest_upload{60};

// In a burst, the library's own pool leaves connections waiting for a thread that another has taken.
class ThreadEach final : public httplib::TaskQueue {
public:
    bool enqueue(std::function<void()> work) override {
        room_.acquire();
        try {
            std::thread([this, work = std::move(work)] {
                work();
                room_.release();
            }).detach();
            return true;
        } catch (const std::system_error&) {
            room_.release();
            return false;
        }
    }

    void shutdown() override {
        for (std::ptrdiff_t i = 0; i < most_connections; ++i) room_.acquire();
    }

private:
    std::counting_semaphore<most_connections> room_{most_connections};
};

void allow_all_descriptors() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

Call call_of(const httplib::Request& request) {
    Call call{.method = request.method,
              .path = request.path,
              .peer = request.remote_addr,
              .is_abandoned = request.is_connection_closed};
    for (const auto& [name, value] : request.headers) {
        const auto [header, is_first] = call.headers.emplace(lower_case(name), value);
        if (!is_first) header->second += ", " + value;
    }
    return call;
}

std::string body_from(const httplib::ContentReader& reader) {
    const auto deadline = std::chrono::steady_clock::now() + longest_upload;
    std::string body;
    const bool is_whole = reader([&](const char* bytes, std::size_t count) {
        body.append(bytes, count);
        return std::chrono::steady_clock::now() < deadline;
    });
    if (!is_whole) throw Refusal(Status::busy, "The code did not reach the server in time. Try again.");
    return body;
}

void fill_response(httplib::Response& response, const Reply& reply) {
    // Left to itself, the library also sees to ranges.
    if (reply.status != Status::ok) response.status = static_cast<int>(reply.status);
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    if (!reply.body) return;
    if (reply.status != Status::ok) return response.set_content(*reply.body, reply.type);
    response.set_content_provider(reply.body->size(), reply.type,
                                  [body = reply.body](std::size_t offset, std::size_t count, httplib::DataSink& sink) {
                                      const std::string_view part = std::string_view(*body).substr(offset, count);
                                      return sink.write(part.data(), part.size());
                                  });
}

}  // namespace

HttpServer::HttpServer(const Listening& listening) : server_(std::make_unique<httplib::Server>()) {
    allow_all_descriptors();
    server_->new_task_queue = [] { return new ThreadEach; };
    // The library's default would share the port with a server that is there already.
    server_->set_socket_options([](socket_t socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    server_->set_tcp_nodelay(true).set_keep_alive_timeout(most_idleness);
    server_->set_read_timeout(most_silence).set_write_timeout(most_silence);
    errno = 0;
    int port = listening.port;
    if (port == 0)
        port = server_->bind_to_any_port(listening.host);
    else if (!server_->bind_to_port(listening.host, port))
        port = -1;
    if (port < 0)
        throw InputError(fmt::format("cannot listen on {}, port {}: {}", listening.host, listening.port,
                                     errno == EADDRINUSE ? "another program does. Choose another with --port."
                                     : errno == EACCES   ? "only root may. Choose one above 1023 with --port."
                                                         : "that is no address of this computer"));
    port_ = static_cast<u16>(port);
}

HttpServer::~HttpServer() = default;

void HttpServer::serve(const std::function<Reply(const Call&)>& answer) {
    using Routing = httplib::Server::HandlerResponse;
    // Only a POST that has been let in has its body read.
    const auto is_order = [](const httplib::Request& request) {
        return request.method == "POST" && request.path.size() < 1024 &&
               request.get_header_value_u64("Content-Length") > 0;
    };
    server_->set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
        if (is_order(request)) return Routing::Unhandled;
        Call call = call_of(request);
        call.read_body = [] { return std::string(); };
        fill_response(response, answer(call));
        return Routing::Handled;
    });
    server_->Post("[^]*", [&](const httplib::Request& request, httplib::Response& response,
                              const httplib::ContentReader& reader) {
        Call call = call_of(request);
        call.read_body = [&] { return body_from(reader); };
        fill_response(response, answer(call));
    });
    server_->listen_after_bind();
}

}  // namespace warpchalk::serve
