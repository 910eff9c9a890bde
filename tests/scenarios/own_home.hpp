// While it lasts, the user's data lies in a temporary folder's "data", and $WARPCHALK_PATH is its "first" and "second".
#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

#include "tests/support/support.hpp"

namespace warpchalk::testing {

class OwnHome {
public:
    OwnHome() {
        replace("XDG_DATA_HOME", folder.path() + "/data");
        replace("WARPCHALK_PATH", folder.path() + "/first::" + folder.path() + "/second");
    }
    ~OwnHome() {
        for (const auto& [name, value] : before_)
            value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
    OwnHome(const OwnHome&) = delete;
    OwnHome& operator=(const OwnHome&) = delete;

    const TemporaryFolder folder;

private:
    void replace(const char* name, const std::string& value) {
        const char* old = std::getenv(name);
        before_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
        setenv(name, value.c_str(), 1);
    }

    std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace warpchalk::testing
