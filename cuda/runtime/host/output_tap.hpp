// Keeps a copy of what the program writes to standard output, by putting a pipe in its place. It lives as long as
// the process.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

namespace warpchalk::runtime {

class OutputTap {
public:
    static constexpr std::size_t most_kept = std::size_t{64} << 20;

    OutputTap();

    // All that was written since the last time. The caller flushes `stdout` first.
    std::string take();
    // To the real standard output, without keeping it.
    void bypass(std::string_view text);
    bool overflowed() const { return total_ > most_kept; }

private:
    // False once nobody can write to the pipe any more.
    bool drain();
    void pass_on(std::string_view text) const;

    std::mutex mutex_;
    int real_ = -1;
    int pipe_ = -1;
    std::string kept_;
    std::size_t total_ = 0;
};

}  // namespace warpchalk::runtime
