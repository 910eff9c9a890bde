#include "cli/serve/gate.hpp"

namespace warpchalk::serve {

void Gate::wake_first() {
    if (free_ > 0 && !waiting_.empty()) waiting_.front().notify_one();
}

Held Gate::enter(std::chrono::milliseconds patience, const std::function<bool()>& is_given_up) {
    constexpr std::chrono::milliseconds between_looks{250};
    const auto deadline = std::chrono::steady_clock::now() + patience;
    std::unique_lock lock(mutex_);
    if (waiting_.size() >= most_waiting_ + free_) return nullptr;
    const auto own = waiting_.emplace(waiting_.end());
    const auto has_turn = [&] { return free_ > 0 && own == waiting_.begin(); };
    while (!has_turn() && std::chrono::steady_clock::now() < deadline && !(is_given_up && is_given_up()))
        own->wait_for(lock, between_looks);
    const bool enters = has_turn();
    if (enters) --free_;
    waiting_.erase(own);
    wake_first();
    if (!enters) return nullptr;
    return {this, [](Gate* gate) {
                const std::lock_guard leaving(gate->mutex_);
                ++gate->free_;
                gate->wake_first();
            }};
}

}  // namespace warpchalk::serve
