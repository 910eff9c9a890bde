// Runs a kernel as a whole program would: on allocations that have neither names nor types.
#pragma once

#include <variant>

#include "sim/explain/thread_history.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk::inspect {

// 64 floats or ints, of which element n holds n times `step`, passed from element `skip`.
struct Floats {
    int step = 1;
    u32 skip = 0;
};
struct Ints {
    int step = 1;
};
using Argument = std::variant<int, float, Floats, Ints>;
using Lines = std::vector<std::string>;

struct KernelCall {
    std::string source;
    std::vector<Argument> arguments;
    Dim3 grid{2};
    Dim3 block{4};
    Build build = Build::as_written;
    std::string kernel = "k";
    std::vector<std::string> defines;
    u32 shared_bytes = 0;
};

class KernelRun {
public:
    explicit KernelRun(const KernelCall& call);

    const Launch& launch() const { return *replay.launches().at(0).launch; }
    void play(const Replay::Visitor& visitor) { replay.play({0, replay.end()}, visitor); }
    // Up to the thread's `accesses`th access, or to its end.
    ThreadHistory history(ThreadId thread, std::size_t accesses = ~std::size_t{0});
    std::string text_of(const SourceRange& range) const;

    Replay replay;
    Inspector inspector;
};

// `body` as the body of a kernel `k(float* x, float* y, int* idx, int n)`, where idx[i] is 3 * i and n is 6.
KernelCall call_with_body(const std::string& body, const std::string& before = "", Build build = Build::as_written);
Lines texts_of(const std::vector<Explanation>& explanations);

}  // namespace warpchalk::inspect
