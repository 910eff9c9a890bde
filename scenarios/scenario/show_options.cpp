#include "scenarios/scenario/show_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

// The options that a view reads for itself, with the words that each may be.
const std::map<std::string_view, std::vector<std::string_view>> words_of_views{
    {"registers", {"auto", "variables", "shuffle", "fragments"}},
    {"fragments", {"lanes", "values"}},
    {"sms", {"all", "one"}},
    {"memory", {"auto", "layout", "copies"}}};

std::size_t option_index(std::string_view what, std::string_view value, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, value);
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
    const std::vector<std::string> known(names.begin(), names.end());
    throw InputError(fmt::format("There is no {} '{}' to show. {}", what, value, suggestion(value, known)));
}

std::optional<float> zoom_option(std::string_view value) {
    if (value == "auto") return std::nullopt;
    const std::optional<double> between = number_in<double>(value);
    if (between && *between >= 0 && *between <= static_cast<double>(ZoomLevel::thread))
        return static_cast<float>(*between);
    return static_cast<float>(option_index("zoom", value, zoom_names));
}

std::string_view without_spaces(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
}

ByArray by_array_option(std::string_view key, std::string_view value, u64 least) {
    ByArray numbers;
    if (value == "auto") return numbers;
    for (std::string_view rest = without_spaces(value); !rest.empty();) {
        const std::string_view item = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(rest.size(), item.size() + 1));
        const std::size_t equals = item.find('=');
        const bool named = equals != std::string_view::npos;
        const std::optional<u64> number = number_in<u64>(without_spaces(named ? item.substr(equals + 1) : item));
        if (!number || *number < least) {
            throw InputError(
                fmt::format("'{}' is no {}: give a whole number from {}, or one for each array, as in A=4, B=2.", value,
                            key, least));
        }
        numbers[std::string(named ? without_spaces(item.substr(0, equals)) : "")] = *number;
    }
    return numbers;
}

std::vector<std::string> names_option(std::string_view value) {
    std::vector<std::string> names;
    for (const std::string_view item : split(value, ",")) {
        if (const std::string_view name = without_spaces(item); !name.empty()) names.emplace_back(name);
    }
    return names;
}

// A name alone is a grey image.
ByArray images_option(std::string_view value) {
    ByArray images;
    for (const std::string& item : names_option(value)) {
        const bool bare = item.find('=') == std::string::npos && !number_in<s64>(item);
        images.merge(by_array_option("image", bare ? item + "=1" : item, 0));
    }
    for (const auto& [name, channels] : images) {
        if (channels == 2 || channels > 4)
            throw InputError(fmt::format("'{}' is no image: a pixel has 1, 3 or 4 elements, as in rgb=3.", value));
    }
    return images;
}

bool is_switched_on(std::string_view key, std::string_view value) {
    return option_index(key, value, std::array<std::string_view, 2>{"on", "off"}) == 0;
}

u32 count_option(std::string_view key, std::string_view value, u32 most) {
    const std::optional<u32> number = number_in<u32>(value);
    if (number && *number >= 1 && *number <= most) return *number;
    throw InputError(
        fmt::format("'{}' will not do for {}: give a whole number from 1 to {}.", value, key, with_commas(most)));
}

std::vector<std::string> assignments_option(std::string_view value) {
    std::vector<std::string> assignments;
    for (const std::string& item : words_between(value, ",")) {
        const std::vector<std::string_view> sides = split(item, "=");
        if (sides.size() != 2) throw InputError(fmt::format("'{}' sets no knob: write as in n=4096, blocks=16.", item));
        assignments.push_back(fmt::format("{}={}", without_spaces(sides[0]), without_spaces(sides[1])));
    }
    return assignments;
}

}  // namespace

ShowOptions show_options(const ViewOptions& table) {
    // The Host view reads `call` for itself, the gutter `costs`, Origin `fold`, and Difference the last three.
    constexpr auto keys = std::to_array<std::string_view>(
        {"picture",   "zoom",      "colour", "width", "around", "call",      "costs",     "launch", "axis", "warps",
         "part",      "per",       "sweep",  "timed", "height", "span",      "image",     "pin",    "hide", "order",
         "registers", "fragments", "memory", "fold",  "array",  "reference", "tolerance", "sms"});
    ShowOptions options;
    for (const auto& [key, value] : table) {
        option_index("option", key, keys);
        if (key == "fold") is_switched_on(key, value);
        if (key == "picture") options.picture = static_cast<Picture>(option_index(key, value, picture_names));
        if (key == "zoom") options.zoom = zoom_option(value);
        if (key == "colour") options.colouring = static_cast<Colouring>(option_index(key, value, colouring_names));
        if (key == "width") options.widths = by_array_option(key, value, 1);
        if (key == "height") options.heights = by_array_option(key, value, 1);
        if (key == "span") options.spans = by_array_option(key, value, 1);
        if (key == "image") options.images = images_option(value);
        if (key == "pin") options.pinned = names_option(value);
        if (key == "hide") options.hidden = names_option(value);
        if (key == "order") options.order = names_option(value);
        if (key == "costs") is_switched_on(key, value);
        if (key == "around") options.around = by_array_option("element", value, 0);
        if (key == "launch") options.launch = count_option(key, value, ~u32{0});
        if (key == "axis")
            options.axis = option_index(key, value, std::array<std::string_view, 3>{"on", "off", "only"}) != 1;
        if (key == "warps") options.warps = count_option(key, value, most_shown_warps);
        if (key == "part") options.part = static_cast<SpeedPart>(option_index(key, value, part_names));
        if (key == "per") options.per = static_cast<RoofBytes>(option_index("kind of byte", value, roof_bytes_names));
        if (key == "sweep") options.sweep = value;
        if (const auto words = words_of_views.find(key); words != words_of_views.end())
            option_index("picture", value, words->second);
        if (key == "timed") options.timed = assignments_option(value);
    }
    return options;
}

void check_show(const ViewOptions& table) {
    show_options(table);
}

std::string by_array_text(const ByArray& numbers) {
    std::string text;
    for (const auto& [name, number] : numbers) {
        text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ", name, name.empty() ? "" : "=", number);
    }
    return text;
}

}  // namespace warpchalk
