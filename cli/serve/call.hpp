// One HTTP request and its reply, as data.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace warpchalk::serve {

struct Call {
    std::string method;
    std::string path;                            // Decoded, and without its query.
    std::map<std::string, std::string> headers;  // By name, in small letters.
    std::string peer;                            // Its address.
    std::function<std::string()> read_body;      // Throws Refusal if it does not arrive.
    std::function<bool()> is_abandoned;

    // Empty if there is none.
    std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

enum class Status : short {
    ok = 200,
    found = 302,
    not_modified = 304,
    bad_request = 400,
    forbidden = 403,
    not_found = 404,
    wrong_method = 405,
    length_required = 411,
    too_large = 413,
    wrong_type = 415,
    too_often = 429,
    failed = 500,
    not_offered = 501,
    busy = 503,
};

struct Reply {
    Status status = Status::ok;
    std::string type;
    std::shared_ptr<const std::string> body;  // May be null.
    std::map<std::string, std::string> headers;
};

// `what()` is for a student to read.
class Refusal : public std::runtime_error {
public:
    Refusal(Status why, const std::string& message) : std::runtime_error(message), status(why) {}
    Status status;
};

}  // namespace warpchalk::serve
