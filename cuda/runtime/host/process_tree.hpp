// The processes that a program starts. Each that uses CUDA reports for itself, and the first process must not say that
// all is well unless they all did.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "sim/model/report.hpp"

namespace warpchalk::runtime {

class ProcessTree {
public:
    // Unless it `is_head`, this process joins the process tree of the one that started it, if there is one.
    explicit ProcessTree(bool is_head);

    void before_fork();
    void become_fork();
    // The head will not hear of this process.
    void disown() { unreported_ = nullptr; }
    bool is_fork() const { return role_ == Role::fork; }

    void note_use_of_cuda();
    bool has_used_cuda() const { return used_cuda_; }
    // At this process's end, with its own report. Gives what the head must add to that.
    std::optional<Unchecked> leave(const Report& report);

private:
    enum class Role : u8 { head, fork, started };

    // In memory that they all share: how many have used CUDA, and have not ended with a clean report.
    struct Unreported {
        u64 signature;
        std::atomic<u32> forks;
        std::atomic<u32> started;
    };

    bool join(const char* path);
    void found();
    bool forks_live_on();
    std::atomic<u32>& own_count() const { return is_fork() ? unreported_->forks : unreported_->started; }

    Role role_ = Role::head;
    Unreported* unreported_ = nullptr;
    bool used_cuda_ = false;
    std::array<int, 2> lifeline_{-1, -1};  // A pipe that each fork holds open until it ends or calls `exec`.
};

}  // namespace warpchalk::runtime
