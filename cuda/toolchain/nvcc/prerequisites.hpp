// What decides an object besides its source and flags: the headers that were read, and the absence of others.
#pragma once

#include <ctime>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/toolchain/nvcc/cache.hpp"
#include "cuda/toolchain/nvcc/stage.hpp"

namespace warpchalk::nvcc {

class Prerequisites {
public:
    struct State {
        std::string name;  // Changes when the object would.
        std::vector<std::string> files;

        // Otherwise the compiler may have read one of the files as it was before.
        bool settled_before(timespec moment) const;
    };

    // From the rule that nvcc writes for make.
    static Prerequisites named_by(const std::string& make_rule);
    static Prerequisites decode(std::string_view text);
    std::string encode() const;

    // Notes the names that __has_include asks about. False if the object depends on what no list can hold: the time,
    // a file that the assembler reads, or a name that a macro makes.
    bool scan(const Arguments& arguments, const Stage& stage);

    // As the compiler spelled them.
    std::vector<std::string> users_headers(const Stage& stage) const;
    // Of the files as they are now.
    State state(CacheKey key, const Stage& stage) const;

private:
    bool note_questions(std::string_view text);
    std::set<std::string> spellings() const;

    std::vector<std::string> headers_;
    std::set<std::string> asked_about_;
};

// Now, by the clock that stamps files.
timespec file_system_time();

}  // namespace warpchalk::nvcc
