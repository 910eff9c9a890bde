#include "cli/serve/access.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::serve {
namespace {

// "https://a.edu:8443/gpu" has "a.edu:8443".
std::string authority_of(std::string_view url) {
    const std::vector<std::string_view> parts = split(url, "/");
    return parts.size() < 3 ? "" : lower_case(parts[2]);
}

// "a.edu:8443" has "a.edu", and "[::1]:80" has "::1".
std::string host_of(const std::string& authority) {
    return authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                      : authority.substr(0, authority.find(':'));
}

// As a browser writes it.
std::string origin_of(const std::string& url) {
    const std::string scheme = url.substr(0, url.find(':'));
    std::string authority = authority_of(url);
    if (authority.ends_with(scheme == "https" ? ":443" : ":80")) authority.erase(authority.rfind(':'));
    return fmt::format("{}://{}", scheme, authority);
}

bool is_address(const std::string& host) {
    in6_addr address{};
    return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
    return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_address(host));
}

// The time that it takes does not tell how much was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
    if (given.size() != secret.size()) return false;
    int differences = 0;
    for (std::size_t i = 0; i < given.size(); ++i) differences |= given[i] ^ secret[i];
    return differences == 0;
}

std::vector<std::string> network_addresses() {
    ifaddrs* first = nullptr;
    getifaddrs(&first);
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
    std::vector<std::string> addresses;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
            (each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING)
            continue;
        addresses.emplace_back(inet_ntoa(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr));
    }
    return addresses;
}

}  // namespace

bool Listening::is_private() const {
    return url.empty() && is_loopback(lower_case(host));
}

std::string public_url_value(const std::string& text) {
    if (!(text.starts_with("http://") || text.starts_with("https://")) || host_of(authority_of(text)).empty() ||
        text.find_first_of("?#@ ") != std::string::npos)
        throw InputError("expected an address such as https://cs.example.edu/gpu");
    return text.substr(0, text.find_last_not_of('/') + 1);
}

Access::Access(Listening listening, std::string token)
    : listening_(std::move(listening)), token_(std::move(token)), names_{"localhost", lower_case(listening_.host)} {
    if (listening_.is_private()) return;
    std::array<char, 256> own{};
    gethostname(own.data(), own.size() - 1);
    names_.insert({lower_case(own.data()), lower_case(own.data()) + ".local"});
    if (!listening_.url.empty()) names_.insert(host_of(authority_of(listening_.url)));
}

// Another site can give one of its own names to this computer's address.
void Access::check_host(const Call& call) const {
    const std::string host = host_of(lower_case(call.header("host")));
    const bool is_known = names_.contains(host) || (listening_.is_private() ? is_loopback(host) : is_address(host));
    const auto is_given = [&](const char* name) { return call.headers.contains(name); };
    const bool is_forwarded =
        std::ranges::any_of(std::array{"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}, is_given);
    if (!is_known || (is_forwarded && token_.empty()))
        throw Refusal(Status::forbidden,
                      "This server is not known by that name. Whoever runs it can give its public address with --url.");
}

void Access::check_origin(const Call& call) const {
    if (!call.headers.contains("origin")) return;
    const std::string origin = lower_case(call.header("origin"));
    if (origin != "http://" + lower_case(call.header("host")) &&
        (listening_.url.empty() || origin != origin_of(listening_.url)))
        throw Refusal(Status::forbidden,
                      "This server answers only its own page. Behind a proxy, it needs its public address in --url.");
}

std::string Access::admit(const Call& call) const {
    check_host(call);
    check_origin(call);
    if (token_.empty()) return call.path;
    // What comes before it is a proxy's.
    for (const std::string_view part : split(call.path, "/"))
        if (is_same_secret(part, token_))
            return call.path.substr(static_cast<std::size_t>(part.data() - call.path.data()) + part.size());
    throw Refusal(Status::forbidden,
                  "This link lacks the class's token, or has an old one. Ask your teacher for the link.");
}

std::vector<std::string> Access::links(u16 port) const {
    // The page knows this form, and keeps a student's work when the token changes.
    const std::string path = token_.empty() ? "/" : fmt::format("/c/{}/", token_);
    if (!listening_.url.empty()) return {listening_.url + path};
    std::vector<std::string> links{listening_.host};
    if (listening_.host == "0.0.0.0" || listening_.host == "::") links = network_addresses();
    if (links.empty()) links = {"127.0.0.1"};
    for (std::string& host : links) {
        if (host.find(':') != std::string::npos) host = fmt::format("[{}]", host);
        host = fmt::format("http://{}:{}{}", host, port, path);
    }
    return links;
}

}  // namespace warpchalk::serve
