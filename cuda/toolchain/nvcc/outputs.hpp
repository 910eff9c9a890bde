// The files that an nvcc command line writes.
#pragma once

#include <string>
#include <vector>

#include "cuda/toolchain/nvcc/arguments.hpp"
#include "sim/base/overwrites.hpp"

namespace warpchalk::nvcc {

// What the goal makes of this input, or of all of them together. "/dev/stdout" if it is printed.
std::string output_of(const Arguments& arguments, const std::string& input);
// Where -MD puts the rule for this source.
std::string rule_file_of(const Arguments& arguments, const std::string& source);
// The goal's, -MD's and -time's.
std::vector<NamedFile> planned_outputs(const Arguments& arguments);

// Throws InputError if an output is a source file, one of `headers`, any other input, or another output.
void refuse_losses(const Arguments& arguments, const std::vector<NamedFile>& outputs,
                   const std::vector<std::string>& headers);

std::string make_rule(const Arguments& arguments, const std::string& source, const std::vector<std::string>& headers);

}  // namespace warpchalk::nvcc
