// Runs what a fuzzer made, within bounds that keep each try short.
#pragma once

#include <string>
#include <string_view>

#include "sim/model/recording.hpp"

namespace warpchalk::fuzz {

std::string seed_source();
// Launches the first kernel with the arguments that seed.cu describes.
Recording recording_of_ptx(std::string_view ptx, Address host_address = 0);
// Simulates it with every analysis, words the report, steps back, and looks at a thread and at where a value came from.
// Gives all that the kernels printed and left in memory. One that asks for much memory is passed over.
std::string run_briefly(Recording recording);
// Throws std::logic_error if the kernel reads or changes memory of this process whose address it is given.
void run_beside_a_secret(std::string_view ptx);

}  // namespace warpchalk::fuzz
