// Chromium with no window and no network, worked through its debugging pipe.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "cuda/process/process.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

class Browser {
public:
    // Skips the test where there is no Chromium.
    Browser(const std::string& path, int width, int height);
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    // As a keyboard would: "ArrowRight", "PageDown", "t".
    void press(const std::string& key);
    nlohmann::json evaluate(const std::string& script);
    std::string text_of(const std::string& selector);
    // A PNG, in base64.
    std::string screenshot();

private:
    nlohmann::json call(const std::string& method, const nlohmann::json& parameters);
    nlohmann::json next_message();

    TemporaryFolder profile_;
    int socket_ = -1;
    std::unique_ptr<Process> process_;
    std::string session_;
    std::string unread_;
    int calls_ = 0;
};

}  // namespace warpchalk::testing
