// The commands' way into gui/, which a build may leave out.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/request.hpp"
#include "scenarios/grading/class/step_pages.hpp"

namespace warpchalk::cli {

inline constexpr std::array<std::string_view, 2> theme_names{"dark", "light"};
inline constexpr std::array<std::string_view, 5> picture_extensions{".png", ".svg", ".pdf", ".gif", ".html"};

struct ExportOptions {
    bool pages = false;
    bool figure = false;
    bool handout = false;
    bool worksheet = false;
};

// Why no window can be opened here, in a clause; empty if one can.
std::string window_obstacle();

// Empty without gui/.
grading::StepsPainter steps_painter();

// Without gui/, the rest throw Unsupported.
// With `offer_course`, someone who has begun the course gets the start screen.
void show_window(const Request& request, bool offer_course);
// `extension` is one of `picture_extensions`.
void save_pictures(const Request& request, std::string_view extension, const ExportOptions& options);

// For `doctor`: each tries it out, and throws InputError if it does not work.
std::string describe_pictures();
std::string describe_opengl();

}  // namespace warpchalk::cli
