// Which files are the user's own. `warpchalk nvcc` puts them into the program; for one that nvcc built, they are read
// from where it says that they were.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/machine/program.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::runtime {

class UserSources {
public:
    void add_bundles(std::string_view section);

    // The file that a compiler knew by this path. Null for the toolkit's and the system's.
    const SourceFile* at_path(const std::string& path);
    inspect::Excerpt code_at(const SourceLine& where) const { return reader_.at(where); }
    // What the user calls the allocation that this call makes. Ask once for each.
    std::string allocation_name(std::string_view call, std::span<const SourceLine> callers);
    // Likewise, for a stream or an event.
    std::string handle_name(std::string_view call, std::span<const SourceLine> callers);
    // In the order in which they were met.
    const std::deque<SourceFile>& files() const { return files_; }

    // With its other build, and with each of the user's files under one path, whichever unit included it.
    ModuleImage completed(const ModuleImage& embedded);

private:
    const SourceFile& add(SourceFile file);
    std::string with_our_paths(const std::string& ptx);

    std::deque<SourceFile> files_;
    inspect::SourceReader reader_;
    std::map<SourceLine, std::size_t> allocations_made_;
    std::map<std::pair<std::string, SourceLine>, std::size_t> handles_made_;
    std::map<std::string, const SourceFile*> by_path_;
    std::map<std::string, ModuleImage> other_builds_;  // By SourceBundle::folder.
};

}  // namespace warpchalk::runtime
