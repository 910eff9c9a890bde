// What the build learns from the toolkit's own libcudart.
#pragma once

namespace warpchalk::runtime {

struct ErrorText {
    int code;
    const char* name;
    const char* description;
};

// The last has a negative code, and is for any that is not listed.
extern const ErrorText error_texts[];

// The body of each of its functions that we do not define. Ends the run.
void refuse_entry_point(const char* name);

}  // namespace warpchalk::runtime
