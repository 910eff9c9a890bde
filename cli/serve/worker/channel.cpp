#include "cli/serve/worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "cli/serve/worker/limits.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::serve {
namespace {

struct MessageHead {
    u32 kind = 0;
    u32 bytes = 0;
};

}  // namespace

std::pair<Descriptor, Descriptor> socket_pair(int type) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "socketpair");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void Channel::send(Message::Kind kind, std::string_view bytes) const {
    const MessageHead head{static_cast<u32>(kind), static_cast<u32>(bytes.size())};
    if (write_all(descriptor(), {reinterpret_cast<const char*>(&head), sizeof head})) write_all(descriptor(), bytes);
}

std::optional<Message> Channel::take_whole() {
    MessageHead head;
    if (pending_.size() < sizeof head) return std::nullopt;
    std::memcpy(static_cast<void*>(&head), pending_.data(), sizeof head);
    has_ended_ = has_ended_ || head.bytes > most_answer_bytes;
    if (pending_.size() - sizeof head < head.bytes) return std::nullopt;
    Message message{static_cast<Message::Kind>(head.kind), pending_.substr(sizeof head, head.bytes)};
    pending_.erase(0, sizeof head + head.bytes);
    return message;
}

std::optional<Message> Channel::receive(int milliseconds) {
    if (std::optional<Message> message = take_whole()) return message;
    pollfd ready{.fd = descriptor(), .events = POLLIN};
    if (has_ended_ || poll(&ready, 1, milliseconds) <= 0) return std::nullopt;
    std::array<char, 65536> bytes{};
    const ssize_t count = read(descriptor(), bytes.data(), bytes.size());
    has_ended_ = count == 0 || (count < 0 && errno != EINTR);
    if (count > 0) pending_.append(bytes.data(), static_cast<std::size_t>(count));
    return take_whole();
}

std::optional<Message> Channel::receive() {
    std::optional<Message> message;
    while (!message && !has_ended_) message = receive(-1);
    return message;
}

}  // namespace warpchalk::serve
