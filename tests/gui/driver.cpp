#include "tests/gui/driver.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <sstream>

namespace warpchalk::testing {

void WindowDriver::read_report() {
    std::istringstream lines(look());
    controls_.clear();
    texts_.clear();
    text_.clear();
    settled_ = false;
    std::string kind;
    for (Thing thing;
         lines >> kind >> thing.at.x >> thing.at.y && lines.ignore() && std::getline(lines, thing.words);) {
        if (kind == "control") {
            controls_.push_back(thing);
        } else if (kind == "text") {
            texts_.push_back(thing);
            text_ += thing.words + ' ';
        } else {
            settled_ = kind == "settled";
            pointer_ = thing.at;
            title_ = thing.words;
        }
    }
}

bool WindowDriver::comes_true(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (std::chrono::steady_clock::now() < deadline) {
        read_report();
        if (condition()) return true;
    }
    UNSCOPED_INFO("The window shows: " << title_ << ": " << text_);
    return false;
}

// Input is seen to in order, so once the window has seen the pointer move to a new place, it has seen all before that.
void WindowDriver::settle() {
    const gui::Point parking{static_cast<float>(20 + ++settlings_ % 100), 2};
    send_pointer(parking, false);
    const bool settles = comes_true([&] { return settled_ && pointer_.x == parking.x && pointer_.y == parking.y; });
    REQUIRE(settles);
}

void WindowDriver::press_and_go_on(const std::string& keys) {
    std::istringstream words(keys);
    std::vector<std::string> names;
    for (std::string name; words >> name;) names.push_back(name);
    send_keys(names);
}

void WindowDriver::press(const std::string& keys) {
    std::istringstream words(keys);
    for (std::string name; words >> name;) {
        send_keys({name});
        settle();
    }
}

void WindowDriver::type(const std::string& text) {
    send_text(text);
    settle();
}

const WindowDriver::Thing* WindowDriver::find_control(const std::string& id) const {
    const auto found = std::ranges::find_if(controls_, [&](const Thing& control) {
        return control.words == id || (id.starts_with("item ") && control.words.starts_with(id));
    });
    return found == controls_.end() ? nullptr : &*found;
}

bool WindowDriver::has_control(const std::string& id) const {
    return find_control(id) != nullptr;
}

gui::Point WindowDriver::place_of(const std::string& id) const {
    const Thing* control = find_control(id);
    if (control != nullptr) return control->at;
    std::string all;
    for (const Thing& each : controls_) all += each.words + ", ";
    FAIL("There is no control '" << id << "' among: " << all);
    return {};
}

void WindowDriver::click_at(gui::Point pixel) {
    send_pointer(pixel, true);
    settle();
}

void WindowDriver::click(const std::string& id) {
    click_at(place_of(id));
}

void WindowDriver::click_and_go_on(const std::string& id) {
    send_pointer(place_of(id), true);
}

void WindowDriver::click_text(const std::string& text) {
    const auto found = std::ranges::find(texts_, text, &Thing::words);
    if (found == texts_.end()) FAIL("There is no text '" << text << "' in: " << text_);
    click_at(found->at);
}

bool WindowDriver::shows(const std::string& words) const {
    return text_.find(words) != std::string::npos;
}

bool WindowDriver::comes_to_show(const std::string& words) {
    return comes_true([&] { return shows(words); });
}

bool WindowDriver::title_comes_to(const std::string& words) {
    return comes_true([&] { return title_.find(words) != std::string::npos; });
}

}  // namespace warpchalk::testing
