// Messages between the server and one worker, over a socket.
#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sim/base/types.hpp"

namespace warpchalk::serve {

class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    int number() const { return number_; }

private:
    int number_ = -1;
};

// `type` is as for socket(2). Throws std::system_error.
std::pair<Descriptor, Descriptor> socket_pair(int type);

struct Message {
    enum class Kind : u8 {
        // To a worker, in this order: a name and a text for each file that it needs, and the order.
        file_name,
        file_text,
        order,
        // From a worker that is about to start nvcc. It can do without in the first case only.
        wants_time,
        needs_time,
        granted,
        denied,
        // From a worker.
        built,
        answer,
        passing_answer,  // One that the same order might not get again.
    };

    Kind kind = Kind::answer;
    std::string bytes;
};

class Channel {
public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    // If the other end has gone, `receive` tells of it.
    void send(Message::Kind kind, std::string_view bytes = {}) const;
    // Empty if none is whole after one wait of at most this long, or if the other end has gone.
    std::optional<Message> receive(int milliseconds);
    // Waits for one. Empty if the other end has gone.
    std::optional<Message> receive();
    bool has_ended() const { return has_ended_; }
    int descriptor() const { return socket_.number(); }

private:
    std::optional<Message> take_whole();

    Descriptor socket_;
    std::string pending_;
    bool has_ended_ = false;
};

}  // namespace warpchalk::serve
