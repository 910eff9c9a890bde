// A shell command that runs beside the test, and is ended with it.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include "tests/support/support.hpp"

namespace warpchalk::testing {

class BackgroundProcess {
public:
    BackgroundProcess(const TemporaryFolder& folder, const std::string& command) : id_(fork()) {
        if (id_ != 0) return;
        if (chdir(folder.path().c_str()) == 0) execlp("sh", "sh", "-c", command.c_str(), nullptr);
        _exit(127);
    }
    ~BackgroundProcess() {
        if (id_ <= 0 || has_ended()) return;
        kill(id_, SIGTERM);
        waitpid(id_, nullptr, 0);
    }
    BackgroundProcess(const BackgroundProcess&) = delete;
    BackgroundProcess& operator=(const BackgroundProcess&) = delete;

    pid_t id() const { return id_; }
    bool has_ended() { return ended_ = ended_ || waitpid(id_, &status_, WNOHANG) == id_; }
    int status() const { return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_); }

private:
    pid_t id_;
    int status_ = -1;
    bool ended_ = false;
};

}  // namespace warpchalk::testing
