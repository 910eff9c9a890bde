// A data folder of the test's own, for as long as this lives.
#pragma once

#include <cstdlib>
#include <string>

#include "tests/support/support.hpp"

namespace warpchalk::testing {

class TemporaryUserData : public TemporaryFolder {
public:
    TemporaryUserData() {
        if (const char* set = std::getenv("XDG_DATA_HOME")) before_ = set;
        setenv("XDG_DATA_HOME", path().c_str(), 1);
    }
    ~TemporaryUserData() { setenv("XDG_DATA_HOME", before_.c_str(), 1); }
    TemporaryUserData(const TemporaryUserData&) = delete;
    TemporaryUserData& operator=(const TemporaryUserData&) = delete;

private:
    std::string before_;
};

}  // namespace warpchalk::testing
