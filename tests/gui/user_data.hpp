// A data folder of the test's own, for as long as this lives.
#pragma once

#include "tests/support/environment.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

struct TemporaryUserData : TemporaryFolder {
    TemporaryVariable variable{"XDG_DATA_HOME", path()};
};

}  // namespace warpchalk::testing
