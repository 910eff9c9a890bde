// From return addresses to lines of the user's source, through inlined calls. Debug information that was split off
// into another file is not looked for.
#pragma once

#include <array>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "cuda/runtime/host/host_abilities.hpp"
#include "cuda/runtime/host/user_sources.hpp"

struct Dwarf;

namespace warpchalk::runtime {

struct CallStack {
    std::array<Address, 64> addresses{};  // Each lies within a calling or faulting instruction; innermost first.
    u32 size = 0;

    // Fit for a signal handler, once it has been called outside one.
    static CallStack capture();
};

// An executable or a library, as it is loaded.
struct DebugObject {
    Dwarf* dwarf = nullptr;
    Address bias = 0;
    Address begin = 0;
    Address end = 0;
};

class HostLines {
public:
    explicit HostLines(UserSources& sources);
    ~HostLines();
    HostLines(const HostLines&) = delete;
    HostLines& operator=(const HostLines&) = delete;

    // Reads the executable, and any library with device code that was loaded since the last time.
    void scan();
    const HostAbilities& abilities() const { return abilities_; }
    // Innermost first. Each address is looked up once.
    std::vector<SourceLine> lines_of(const CallStack& stack);
    std::vector<DebugObject> debug_objects() const;

private:
    struct Binary;

    std::vector<SourceLine> look_up(Address address) const;

    UserSources& sources_;
    HostAbilities abilities_;
    std::set<std::string> scanned_;
    std::vector<std::unique_ptr<Binary>> binaries_;
    std::unordered_map<Address, std::vector<SourceLine>> known_;
};

}  // namespace warpchalk::runtime
