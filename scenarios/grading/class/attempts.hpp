// Makes one submission of all that a student handed in. The latest attempt counts.
#pragma once

#include <vector>

#include "scenarios/grading/class/platform_names.hpp"

namespace warpchalk::grading {

struct HandedIn {
    Upload* upload = nullptr;
    PlatformName name;
};

// Its note says what was chosen, wherever there was a choice. It has no student's name yet.
Submission latest_submission(Uploads& uploads, std::vector<HandedIn> all);

}  // namespace warpchalk::grading
