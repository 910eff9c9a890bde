// A real `warpchalk serve` on loopback, with a stand-in for the page, and a teacher's files around it.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cli/serve/worker/channel.hpp"
#include "cuda/process/process.hpp"
#include "scenarios/site/orders.hpp"
#include "tests/support/shell.hpp"

namespace warpchalk::testing {

using Catch::Matchers::ContainsSubstring;

struct HttpRequest {
    std::string method = "GET";
    std::string path;  // Within the link, unless it starts with a slash.
    std::map<std::string, std::string> headers;
    std::string body;
};

struct HttpReply {
    int status = 0;
    std::string head;
    std::string body;
};

// It serves the exercise `hw` and the lesson `demo`, which has a header. "swordfish" is in `private/secret.h`, in the
// exercise's reference and private inputs, and in the server's environment.
class Classroom {
public:
    explicit Classroom(std::vector<std::string> options = {});

    // Again, on the same port, once it has been stopped.
    void start();
    void stop(int signal);
    ShellResult run(const std::string& command) const;

    serve::Descriptor send(HttpRequest request) const;
    HttpReply ask(HttpRequest request) const;
    // Each of these fails the test if the answer has the secret, or a path of the server's that was not sent to it.
    site::KernelAnswer compile(const std::string& scenario, const std::string& source) const;
    Recording run_program(const site::ProgramOrder& order) const;

    // Those that the server has started, at any remove, and that still live.
    std::size_t processes() const;

    TemporaryFolder folder;
    std::string link;
    std::string port = "0";

private:
    HttpReply order(const char* route, const std::string& body) const;

    std::vector<std::string> options_;
    std::optional<Process> server_;
};

// One that the tests share.
const Classroom& shared_classroom();

HttpRequest post(const char* route, std::string body);
std::string kernel_order(const std::string& scenario, const std::string& source);
std::string printed_in(const Recording& recording);
// False if it has not come true by then.
bool comes_true(const std::function<bool()>& condition, int seconds = 120);

inline constexpr const char* scale_kernel = R"(__global__ void scale(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
)";

}  // namespace warpchalk::testing
