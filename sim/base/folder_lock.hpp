// Keeps other processes out of a folder, if they ask for it too.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <string>

namespace warpchalk {

// `kind` is LOCK_SH or LOCK_EX. Where the file system has no locks, it holds none.
class FolderLock {
public:
    FolderLock(const std::string& folder, int kind) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
        flock(descriptor_, kind);
    }
    ~FolderLock() {
        flock(descriptor_, LOCK_UN);  // A child that another thread has forked holds the descriptor too.
        close(descriptor_);
    }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

}  // namespace warpchalk
