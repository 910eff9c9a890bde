// HTTP, and nothing of what is served. The library's large header stays behind this one.
#pragma once

#include "cli/serve/access.hpp"

namespace httplib {
class Server;
}

namespace warpchalk::serve {

class HttpServer {
public:
    // Takes the port, where requests wait for `serve`. Throws InputError if it cannot.
    explicit HttpServer(const Listening& listening);
    ~HttpServer();
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;

    u16 port() const { return port_; }
    // Each connection has a thread. This returns only if Linux takes the port away.
    void serve(const std::function<Reply(const Call&)>& answer);

private:
    std::unique_ptr<httplib::Server> server_;
    u16 port_ = 0;
};

}  // namespace warpchalk::serve
