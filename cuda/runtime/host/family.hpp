// The processes that a program starts. Each that uses CUDA reports for itself, and the first process must not say that
// all is well unless they all did.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "sim/model/report.hpp"

namespace warpchalk::runtime {

class Family {
public:
    // Unless it `is_head`, this process joins the family of the one that started it, if there is one.
    explicit Family(bool is_head);

    void before_fork();
    void become_fork();
    bool is_fork() const { return role_ == Role::fork; }

    void note_use_of_cuda();
    bool has_used_cuda() const { return used_cuda_; }
    // At this process's end, with its own report. Gives what the head must add to that.
    std::optional<Unchecked> leave(const Report& report);

private:
    enum class Role : u8 { head, fork, started };

    // In memory that they all share: how many have used CUDA, and have not ended with a clean report.
    struct Doubts {
        u64 signature;
        std::atomic<u32> forks;
        std::atomic<u32> started;
    };

    bool join(const char* path);
    void found();
    bool forks_live_on();
    std::atomic<u32>& own_doubts() const { return is_fork() ? doubts_->forks : doubts_->started; }

    Role role_ = Role::head;
    Doubts* doubts_ = nullptr;
    bool used_cuda_ = false;
    std::array<int, 2> lifeline_{-1, -1};  // A pipe that each fork holds open until it ends or calls `exec`.
};

}  // namespace warpchalk::runtime
