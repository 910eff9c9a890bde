// The values of options, read alike in every locale. Each throws InputError, saying what was expected.
#pragma once

#include <string>
#include <string_view>

#include "sim/trace/trace_selection.hpp"

namespace warpchalk::cli {

u64 whole_number_value(std::string_view text, u64 least = 0, u64 most = ~u64{0});
u32 small_number_value(std::string_view text, u32 least = 0, u32 most = ~u32{0});
// A number, or `start_step` or `end_step`.
u64 step_value(std::string_view text);
double seconds_value(std::string_view text);
// "1600x900"
Dim3 picture_size_value(std::string_view text);
// "5", "16-23" or the coordinates "2,1"
IndexChoice index_value(std::string_view text);
// People count launches from 1; the choice holds their indices.
IndexChoice launches_value(std::string_view text);
Unit unit_value(std::string_view text);
// Part `part` of `parts`, from 1.
struct Share {
    u32 part = 1;
    u32 parts = 1;
};
// "3/8"
Share share_value(std::string_view text);
// Refuses now, and not after a long run, a file that cannot be written or that looks like the user's source.
// "-" is standard output.
std::string output_path_value(std::string_view text);

}  // namespace warpchalk::cli
