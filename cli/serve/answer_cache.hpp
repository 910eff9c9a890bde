// Recent answers, in memory, by the whole text of their orders. Any thread may use it.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "sim/base/types.hpp"

namespace warpchalk::serve {

class AnswerCache {
public:
    AnswerCache(u64 most_bytes, std::chrono::seconds lifetime) : most_bytes_(most_bytes), lifetime_(lifetime) {}

    // Null if there is none.
    std::shared_ptr<const std::string> find(const std::string& order);
    void add(const std::string& order, const std::shared_ptr<const std::string>& answer);

private:
    using Answers = std::map<std::string, std::shared_ptr<const std::string>>;
    void drop_oldest();

    u64 most_bytes_;
    std::chrono::seconds lifetime_;
    std::mutex mutex_;
    Answers answers_;
    std::deque<std::pair<std::chrono::steady_clock::time_point, Answers::iterator>> by_age_;
    u64 bytes_ = 0;
};

}  // namespace warpchalk::serve
