// Size, rate, queue and cache.
#include <future>

#include "cli/serve/allowance.hpp"
#include "cli/serve/answer_cache.hpp"
#include "cli/serve/call.hpp"
#include "tests/serve/classroom.hpp"

namespace warpchalk::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("an order that is too large or makes no sense is refused", "[limits]") {
    const std::string large(site::most_kernel_bytes + 1, ' ');
    const auto [body, status, words] = GENERATE_REF(table<std::string, int, std::string>({
        {R"({"format": 1, "scenario": "demo", "source": ")" + large + "\"}", 413, "limit of 256 KiB"},
        {std::string(100'000, '['), 413, "more parts"},
        {R"({"format": 2})", 400, "Load the page again"},
        {R"({"format": 1, "scenario": "demo", "source": 5})", 400, "cannot read"},
        {R"({"format": 1, "scenario": "demo", "source": "", "build": "fast"})", 400, "as-written"},
        {"\xff", 400, "cannot read"},
        {"", 400, "cannot read"},
    }));
    const HttpReply reply = shared_classroom().ask(post(site::kernel_route, body));
    CHECK(reply.status == status);
    CHECK_THROWS_WITH(site::decode_kernel_answer(reply.status, reply.body), ContainsSubstring(words));
}

TEST_CASE("a body is refused by its headers, before it is sent", "[limits]") {
    const auto [name, value, status] = GENERATE(table<std::string, std::string, int>({
        {"Content-Length", "99000000", 413},
        {"Content-Type", "text/plain", 415},
        {"Content-Encoding", "gzip", 415},
    }));
    HttpRequest order = post(site::program_route, "{}");
    order.headers[name] = value;
    CHECK(shared_classroom().ask(order).status == status);
}

TEST_CASE("a page that orders too often is told to wait, and others at its address are not", "[limits]") {
    const Classroom& room = shared_classroom();
    const HttpRequest order = post(site::program_route, "{}");
    for (int i = 0; i < 10; ++i) CHECK(room.ask(order).status == 400);
    HttpReply reply;
    for (int i = 0; i < 100 && reply.status != 429; ++i) reply = room.ask(order);
    CHECK_THAT(reply.head, ContainsSubstring("Retry-After"));
    CHECK_THROWS_AS(site::decode_program_answer(reply.status, reply.body), site::TryLater);
    CHECK(room.ask(post(site::program_route, "{}")).status == 400);
}

TEST_CASE("what a proxy answers is taken for the server's absence", "[limits]") {
    const int status = GENERATE(0, 200, 502);
    CHECK_THROWS_AS(site::decode_kernel_answer(status, "<html>"), site::TryLater);
    CHECK_THROWS_AS(site::decode_program_answer(status, "<html>"), site::TryLater);
}

TEST_CASE("a kernel that exhausts the compiler's memory is stopped", "[limits]") {
    const std::string source = std::string("__device__ char hoard[1L << 31] = {1};\n") + scale_kernel;
    CHECK_THROWS_WITH(shared_classroom().compile("demo", source).compiled(),
                      ContainsSubstring("The compiler was stopped"));
}

TEST_CASE("a page has only so many orders under way, and all pages only so many bytes", "[limits]") {
    serve::Allowance allowance({.things = "kernels", .each_minute = 1, .in_a_burst = 100, .at_once = 2});
    serve::Held first = allowance.take("s1", 100 << 20);
    const serve::Held second = allowance.take("s1", 0);
    CHECK_THROWS_WITH(allowance.take("s1", 0), ContainsSubstring("2 kernels at a time"));
    CHECK_THROWS_WITH(allowance.take("s2", 100 << 20), ContainsSubstring("large uploads"));
    first.reset();
    CHECK(allowance.take("s1", 100 << 20));
}

TEST_CASE("a full queue refuses at once, and a place goes to who waits", "[limits]") {
    serve::Gate gate(1, 1);
    serve::Held inside = gate.enter();
    REQUIRE(inside);
    CHECK_FALSE(gate.enter());
    CHECK_FALSE(gate.enter(1h, [] { return true; }));
    std::atomic<bool> waits = false;
    auto waiting = std::async(std::launch::async, [&] { return gate.enter(1h, [&] { return !(waits = true); }); });
    REQUIRE(comes_true([&] { return waits.load(); }));
    CHECK_FALSE(gate.enter(1h));
    inside.reset();
    CHECK(waiting.get());
    CHECK(gate.enter());
}

TEST_CASE("the cache forgets what is old, or does not fit", "[limits]") {
    const auto answer = std::make_shared<const std::string>(40, 'x');
    serve::AnswerCache cache(100, 1h);
    for (const char* order : {"a", "b", "c"}) cache.add(order, answer);
    CHECK_FALSE(cache.find("a"));
    CHECK(cache.find("b") == answer);
    serve::AnswerCache brief(100, 0s);
    brief.add("a", answer);
    CHECK_FALSE(brief.find("a"));
}

}  // namespace
}  // namespace warpchalk::testing
