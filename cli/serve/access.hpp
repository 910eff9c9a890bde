// Who may use the server: the names by which it may be called, and the class token in its link.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/serve/call.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::serve {

struct Listening {
    std::string host = "127.0.0.1";
    u16 port = 8642;  // 0 for any that is free.
    std::string url;  // By which students reach it, if that is through a proxy or by a name of its own.

    bool is_private() const;
};

// With no slash at its end. Throws InputError unless it is an http or https address.
std::string public_url_value(const std::string& text);

class Access {
public:
    // With no token, only this computer is served.
    Access(Listening listening, std::string token);

    // The path within the site, with a slash before it; or empty, for the link without its last slash. Throws Refusal.
    std::string admit(const Call& call) const;
    std::vector<std::string> links(u16 port) const;
    const std::string& token() const { return token_; }

private:
    void check_host(const Call& call) const;
    void check_origin(const Call& call) const;

    Listening listening_;
    std::string token_;
    std::set<std::string> names_;  // Besides addresses.
};

}  // namespace warpchalk::serve
