// The site's files, in memory. No request's path ever reaches the disk. Any thread may use it.
#pragma once

#include <condition_variable>
#include <mutex>

#include "cli/serve/call.hpp"
#include "scenarios/grading/starting_points.hpp"

namespace warpchalk::serve {

class Shelf {
public:
    // A path that it has already keeps its file.
    void add(grading::FolderContents files);
    // Until then, a request for a file that it lacks can wait.
    void note_complete();

    // Throws Refusal.
    Reply fetch(const Call& call, const std::string& path, bool waits);

private:
    struct File {
        std::shared_ptr<const std::string> plain;
        std::shared_ptr<const std::string> packed;  // Null where that would gain nothing.
        std::string tag;
    };

    File find(const Call& call, const std::string& path, bool waits);

    std::mutex mutex_;
    std::condition_variable completed_;
    bool is_complete_ = false;
    std::map<std::string, File> files_;
};

}  // namespace warpchalk::serve
