// What the compilers of device code share.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sim/compiled/kernel_request.hpp"
#include "sim/machine/program.hpp"

namespace warpchalk {

// The file to which a mistake in one of a request's names is put down.
inline constexpr std::string_view name_list_file = "__nv_name_map";

// The compiler's own words, and after them what it leaves a learner to guess.
SourceError compile_error(std::string log, const Sources& sources);
std::vector<Diagnostic> users_warnings(std::string_view log, const Sources& sources);

// Makes the build that is asked for, and the other one where that has names or a fault to give. Only the first need be
// assembled: -G keeps unused code that ptxas may refuse.
CompiledKernel compile_builds(Build asked, const std::function<CompiledKernel(Build)>& compile);

// Recent results. Any thread may use it.
class KernelCache {
public:
    std::shared_ptr<const CompiledKernel> find(const KernelRequest& request, const Sources& sources);
    std::shared_ptr<const CompiledKernel> add(const KernelRequest& request, CompiledKernel compiled);

private:
    static constexpr std::size_t capacity = 64;
    std::mutex mutex_;
    std::deque<std::pair<KernelRequest, std::shared_ptr<const CompiledKernel>>> entries_;
};

}  // namespace warpchalk
