// Sees each order through its queue and its worker. Kernels and programs queue apart, and whatever takes long moves
// aside, so that no student waits for another's slow or endless code.
#pragma once

#include <atomic>

#include "cli/serve/answer_cache.hpp"
#include "cli/serve/gate.hpp"
#include "cli/serve/worker/nursery.hpp"
#include "sim/base/source.hpp"

namespace warpchalk::serve {

struct Order {
    std::string text;
    const Sources& files;  // For its worker.
    const std::function<bool()>& is_abandoned;
};

// Any thread may use it.
class Desk {
public:
    explicit Desk(u32 cores);

    // Each gives the answer, which may tell of a failure. They throw Refusal if the order was not seen to.
    std::shared_ptr<const std::string> compile_kernel(const Order& order);
    std::shared_ptr<const std::string> run_program(const Order& order);

private:
    Nursery nursery_;
    Gate quick_kernels_;
    Gate slow_kernels_;
    Gate second_opinions_;  // Of those. Most errors are plain, and a class makes many.
    Gate programs_;
    Gate builds_;  // Of those programs.
    AnswerCache kernel_answers_;
    AnswerCache program_answers_;
    std::atomic<std::chrono::steady_clock::time_point> last_kernel_{};
};

}  // namespace warpchalk::serve
