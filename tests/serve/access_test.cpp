// Who is let in, and what the site's files come with.
#include <csignal>

#include "sim/base/text.hpp"
#include "tests/serve/classroom.hpp"

namespace warpchalk::testing {
namespace {

TEST_CASE("on loopback, only this computer's names and the server's own page are answered", "[access]") {
    const Classroom& room = shared_classroom();
    CHECK(room.link == "http://127.0.0.1:" + room.port + "/");
    const auto [name, value, status] = GENERATE(table<std::string, std::string, int>({
        {"Host", "localhost:9000", 200},
        {"Host", "[::1]:9000", 200},
        {"Host", "other.example", 403},
        {"Host", "localhost.other.example", 403},
        {"Host", "127.0.0.1.other.example", 403},
        {"Origin", "http://other.example", 403},
        {"Origin", "http://127.0.0.1:1", 403},
        {"Origin", "null", 403},
        {"X-Forwarded-For", "192.0.2.1", 403},
    }));
    CAPTURE(name, value);
    HttpRequest order = post(site::kernel_route, kernel_order("demo", scale_kernel));
    order.headers[name] = value;
    CHECK(room.ask(order).status == status);
    CHECK(room.ask({.headers = {{name, value}}}).status == status);
}

TEST_CASE("behind a proxy the link has a token, which outlasts a restart until it is changed", "[access]") {
    Classroom room({"--url", "https://cs.example.edu:443/gpu/"});
    REQUIRE(room.link.starts_with("https://cs.example.edu:443/gpu/c/"));
    const std::string token = words_between(room.link, "/").back();
    CHECK(room.run("stat -c %a data/warpchalk/class-token").out == "600\n");
    const std::map<std::string, std::string> proxied{
        {"Host", "cs.example.edu"}, {"Origin", "https://cs.example.edu"}, {"X-Forwarded-For", "192.0.2.1"}};
    for (const auto& [path, status] : std::map<std::string, int>{{"/gpu/c/" + token + "/", 200},
                                                                 {"/c/" + token + "/course.json", 200},
                                                                 {"/gpu/c/" + token, 302},
                                                                 {"/gpu/", 403},
                                                                 {"/course.json", 403},
                                                                 {"/gpu/c/" + token + "x/", 403}}) {
        CAPTURE(path);
        const HttpReply reply = room.ask({.path = path, .headers = proxied});
        CHECK(reply.status == status);
        if (status == 403) CHECK_THAT(reply.head + reply.body, !ContainsSubstring(token));
    }
    CHECK(room.ask(post("/api/kernel", kernel_order("demo", scale_kernel))).status == 403);
    CHECK(room.compile("demo", scale_kernel).kernel);
    CHECK(room.ask({.headers = {{"Host", "other.example"}}}).status == 403);
    CHECK(room.ask({.headers = {{"Origin", "http://cs.example.edu"}}}).status == 403);

    const std::string link = room.link;
    room.stop(SIGKILL);
    room.start();
    CHECK(room.link == link);
    // The port is taken, so this one ends.
    const ShellResult second = room.run("warpchalk serve --new-token --port " + room.port);
    CHECK(second.status == 2);
    CHECK_THAT(second.err, ContainsSubstring("another program does"));
    CHECK(room.run("cat data/warpchalk/class-token").out == token + '\n');
    room.run("timeout 1 warpchalk serve threads --new-token --port 0");
    CHECK(room.run("cat data/warpchalk/class-token").out != token + '\n');
    CHECK_THAT(room.run("WARPCHALK_TOKEN=abc warpchalk serve --port 0").err, ContainsSubstring("12 or more"));
}

TEST_CASE("no path leads out of the site, and none comes back as markup", "[access]") {
    const Classroom& room = shared_classroom();
    for (const std::string& path : std::vector<std::string>{
             "../../../../private/secret.h", "%2e%2e/%2e%2e/%2e%2e/%2e%2e/private/secret.h", "hw/reference.cu",
             "exercises/hw/private.toml", "/" + room.folder.path() + "/private/secret.h", "index.html%00.txt",
             "%3Cscript%3Ealert(1)%3C/script%3E.html"}) {
        CAPTURE(path);
        const HttpReply reply = room.ask({.path = path});
        CHECK(reply.status == 404);
        CHECK(reply.body == "The site has no such file.\n");
        CHECK_THAT(reply.head, ContainsSubstring("Content-Type: text/plain") && ContainsSubstring("nosniff"));
    }
}

TEST_CASE("no file of the site has a solution or a private input", "[access]") {
    const Classroom& room = shared_classroom();
    const std::vector<std::string> paths = words_between(room.ask({.path = "warpchalk-site.json"}).body, "[\",]");
    REQUIRE(std::ranges::any_of(paths, [](const std::string& path) { return path.starts_with("compiled/"); }));
    for (const std::string& path : paths) {
        CAPTURE(path);
        const HttpReply reply = room.ask({.path = path});
        CHECK(reply.status == 200);
        CHECK_THAT(reply.body, !ContainsSubstring("swordfish") && !ContainsSubstring("seed = 12345") &&
                                   !ContainsSubstring(room.folder.path()));
    }
    CHECK(site::decode_offer(room.ask({.path = site::offer_path}).body).compiles);
}

TEST_CASE("a file is packed for those who take that, and is sent only once", "[access]") {
    const Classroom& room = shared_classroom();
    const HttpReply plain = room.ask({});
    CHECK(plain.body.starts_with("<!doctype html>"));
    CHECK_THAT(plain.head,
               ContainsSubstring("Content-Type: text/html") && ContainsSubstring("Cache-Control: no-cache"));
    room.folder.write("page.gz", room.ask({.headers = {{"Accept-Encoding", "br, gzip;q=0.5"}}}).body);
    CHECK(room.run("gzip -d < page.gz").out == plain.body);
    CHECK(room.ask({.headers = {{"Accept-Encoding", "gzip;q=0"}}}).body == plain.body);
    CHECK(room.ask({.headers = {{"Range", "bytes=2-8"}}}).body == "doctype");
    const std::string tag = words_between(plain.head.substr(plain.head.find("ETag: ")), " \r").at(1);
    CHECK(room.ask({.headers = {{"If-None-Match", tag}}}).status == 304);
    CHECK(room.ask({.path = "course.json", .headers = {{"If-None-Match", tag}}}).status == 200);
    CHECK(room.ask({.method = "PUT", .path = "index.html", .body = "x"}).status == 405);
}

}  // namespace
}  // namespace warpchalk::testing
