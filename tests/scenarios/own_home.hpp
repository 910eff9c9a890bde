// While it lasts, the user's data lies in a temporary folder's "data", and $WARPCHALK_PATH is its "first" and "second".
#pragma once

#include "tests/support/environment.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

struct OwnHome {
    TemporaryFolder folder;
    TemporaryVariable data{"XDG_DATA_HOME", folder.path() + "/data"};
    TemporaryVariable lessons{"WARPCHALK_PATH", folder.path() + "/first::" + folder.path() + "/second"};
};

}  // namespace warpchalk::testing
