// The first bytes of an array after any step of the host.
#pragma once

#include <array>

#include "gui/model/run/host_trace.hpp"

namespace warpchalk::gui {

struct ArrayContents {
    std::array<std::byte, host_sample_bytes> bytes{};
    SampleMask known;
};

ArrayContents array_contents(Run& run, std::size_t array, std::size_t step);

}  // namespace warpchalk::gui
