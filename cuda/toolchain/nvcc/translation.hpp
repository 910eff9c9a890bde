// nvcc at work on one source with no cache, and the wording of what it refuses.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/toolchain/nvcc/stage.hpp"
#include "sim/base/source.hpp"

namespace warpchalk::nvcc {

class Translation {
public:
    // `goal` is an option such as "-ptx", and any others after it. Throws as `fail_compile` does.
    Translation(const Arguments& arguments, const std::string& source, const std::vector<std::string>& goal);

    const Stage& stage() const { return stage_; }
    const std::string& warnings() const { return warnings_; }
    std::string result() const { return scratch_.read(result_name); }
    // Not after -E or -M.
    Sources sources() const;
    // All else that nvcc left, by name.
    std::map<std::string, std::string> by_products() const;

private:
    static constexpr const char* result_name = "result";
    static constexpr const char* rule_name = "headers";

    Stage stage_;
    ScratchFolder scratch_;
    std::set<std::string> given_;
    std::string warnings_;
};

// The user's own, where they really are.
std::vector<std::string> headers_of(const Arguments& arguments, const std::string& source);

// The source and those of its headers that can be shown, under the paths that its PTX has.
Sources staged_sources(const Stage& stage, const ScratchFolder& scratch, const std::vector<std::string>& headers);

// Throws SourceError, or Unsupported where a library such as cuFFT is the cause.
[[noreturn]] void fail_compile(const Stage& stage, const std::string& raw_log);

// Throws AssemblerError if the log has errors of ptxas or nvlink. The inputs are compiled again to find their lines.
void refuse_device_code(const Arguments& arguments, const std::vector<std::string>& inputs, const std::string& log);

}  // namespace warpchalk::nvcc
