#include "cli/serve/answer_cache.hpp"

namespace warpchalk::serve {

void AnswerCache::drop_oldest() {
    const auto stale = std::chrono::steady_clock::now() - lifetime_;
    for (; !by_age_.empty() && (bytes_ > most_bytes_ || by_age_.front().first < stale); by_age_.pop_front()) {
        const auto entry = by_age_.front().second;
        bytes_ -= entry->first.size() + entry->second->size();
        answers_.erase(entry);
    }
}

std::shared_ptr<const std::string> AnswerCache::find(const std::string& order) {
    const std::lock_guard lock(mutex_);
    drop_oldest();
    const auto found = answers_.find(order);
    return found == answers_.end() ? nullptr : found->second;
}

void AnswerCache::add(const std::string& order, const std::shared_ptr<const std::string>& answer) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = answers_.try_emplace(order, answer);
    if (!is_new) return;
    by_age_.emplace_back(std::chrono::steady_clock::now(), entry);
    bytes_ += order.size() + answer->size();
    drop_oldest();
}

}  // namespace warpchalk::serve
