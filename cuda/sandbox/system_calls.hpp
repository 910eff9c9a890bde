// The system calls that a job may make. Any other fails, so there is no network, and no way out of its process group.
#pragma once

#include <memory>

namespace warpchalk {

class SystemCallFilter {
public:
    // Unless something else keeps its signals within the job, the calling process can signal only itself.
    explicit SystemCallFilter(bool signals_stay_within);

    // Each is false if Linux refused.
    bool apply() const;
    bool write_program(int descriptor) const;

private:
    std::unique_ptr<void, void (*)(void*)> filter_;
};

}  // namespace warpchalk
