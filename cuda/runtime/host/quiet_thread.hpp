#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

#include "cuda/runtime/clock/program_clock.hpp"

namespace warpchalk::runtime {

inline constexpr const char* quiet_thread_name = "warpchalk-own";

// Starts a thread that lives as long as the process, and leaves all signals to the program's own threads.
template <typename Work>
void start_quiet_thread(Work work) {
    const InRuntime own(Border::call);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([work = std::move(work)] {
        pthread_setname_np(pthread_self(), quiet_thread_name);
        work();
    }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace warpchalk::runtime
