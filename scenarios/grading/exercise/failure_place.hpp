// Where the recording of a failure opens, and the rules that it was run by. It is the optional chunk `mark`.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "scenarios/grading/exercise/marks.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk::grading {

struct FailurePlace {
    Fault fault;
    u64 instruction_limit = 0;
};

OptionalChunk failure_chunk(const FailurePlace& place);

// Empty unless `grade` saved the recording. Throws InputError if the chunk is damaged.
std::optional<FailurePlace> failure_place(std::span<const OptionalChunk> chunks);

// For a recording that `grade` saved, with its limit and deaf to silencing comments; otherwise `control` as it is.
RunControl as_it_was_marked(RunControl control, std::span<const OptionalChunk> chunks);

}  // namespace warpchalk::grading
