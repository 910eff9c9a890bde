// Which files are a job's own, where the job is a program that the user did not name on the command line.
#pragma once

#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/model/compile_options.hpp"

namespace warpchalk {

// `files` are the program's sources. It may read the toolkit, `folder`, the folder that holds all of them, and
// source code that it names elsewhere. Of a folder that holds much else, such as Downloads, it gets only the sources
// and the files that its `arguments` name.
Sandbox job_sandbox(const std::string& folder, const std::vector<std::string>& files,
                    const std::vector<std::string>& arguments, const CompileOptions& options);

// NVRTC runs in this process, and some of its options write files. Throws InputError for one that is not known to be
// harmless.
void require_harmless_flags(const std::vector<std::string>& flags);

}  // namespace warpchalk
