// What is assumed of a launcher's arguments, from their names. Each assumption is a knob.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "sim/source/launcher.hpp"

namespace warpchalk::guessing {

// Two trials have sizes that blocks divide, so that a missing guard does no harm. The last has the run's own.
inline constexpr std::size_t launcher_trials = 3;
inline constexpr std::size_t own_trial = 2;

struct LauncherKnob {
    enum class Kind : u8 {
        size,
        small_size,  // Such as a filter's width.
        other,
        length,   // Of an array. 0 leaves it to be guessed.
        largest,  // Of an array's random values. 0 makes them zeros.
    };

    std::string name;
    Kind kind = Kind::other;
    bool is_whole = true;
    f64 value = 0;
    std::array<s64, own_trial> in_even_trials{};  // Of the two kinds of size.
    f64 least = -2e9;
    f64 most = 2e9;

    bool is_size() const { return kind <= Kind::small_size; }
    bool is_of_array() const { return kind >= Kind::length; }
    f64 value_in(std::size_t trial) const {
        return is_size() && trial < own_trial ? static_cast<f64>(in_even_trials[trial]) : value;
    }
};

struct LauncherArgument : inspect::LauncherParameter {
    bool is_shape = false;  // An array that holds a tensor's three sizes.
    // Its first: a number's value, an array's length and then its largest value, or a shape's sizes.
    std::size_t knob = 0;

    bool is_data() const { return (kind == Kind::device_array || kind == Kind::host_array) && !is_shape; }
};

inline constexpr std::size_t shape_rank = 3;

struct LauncherPlan {
    std::vector<LauncherArgument> arguments;
    std::vector<LauncherKnob> knobs;

    // The words are "NAME=VALUE", or names and values in turn. Throws InputError.
    void set(std::span<const std::string> words);
};

// `text` is the launcher's file.
LauncherPlan plan_launcher(const inspect::Launcher& launcher, std::string_view text);

// Of an array of float4, float.
const inspect::ElementType& scalar_of(const inspect::ElementType& type);

}  // namespace warpchalk::guessing
