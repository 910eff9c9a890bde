#include "cuda/runtime/host/output_tap.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "cuda/runtime/host/quiet_thread.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::runtime {

OutputTap::OutputTap() : real_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    std::array<int, 2> ends{};
    if (real_ < 0 || pipe2(ends.data(), O_CLOEXEC) != 0) return;
    if (isatty(real_) != 0) std::setvbuf(stdout, nullptr, _IOLBF, 0);
    pipe_ = ends[0];
    fcntl(pipe_, F_SETFL, O_NONBLOCK);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    start_quiet_thread([this] {
        for (pollfd readable{.fd = pipe_, .events = POLLIN};;) {
            poll(&readable, 1, -1);
            const std::lock_guard lock(mutex_);
            if (!drain()) return;
        }
    });
}

bool OutputTap::drain() {
    std::array<char, 16384> buffer;
    for (;;) {
        const ssize_t count = read(pipe_, buffer.data(), buffer.size());
        if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
        const std::string_view text{buffer.data(), static_cast<std::size_t>(count)};
        pass_on(text);
        total_ += text.size();
        if (!overflowed()) kept_ += text;
        // Letting go of the lock now and then keeps a program that prints for ever from holding up its own end.
        if (text.size() < buffer.size()) return true;
    }
}

void OutputTap::pass_on(std::string_view text) const {
    if (!write_all(real_, text) && errno == EPIPE) kill(getpid(), SIGPIPE);
}

std::string OutputTap::take() {
    const std::lock_guard lock(mutex_);
    drain();
    return std::exchange(kept_, {});
}

void OutputTap::bypass(std::string_view text) {
    const std::lock_guard lock(mutex_);
    drain();
    pass_on(text);
}

}  // namespace warpchalk::runtime
