#include "sim/compiled/kernel_request.hpp"

#include <algorithm>

#include "sim/source/directives.hpp"

namespace warpchalk {

bool KernelRequest::is_relocatable() const {
    return std::ranges::any_of(options.flags, [](const std::string& flag) {
        return (flag.find("-rdc") <= 1 || flag.find("-relocatable") <= 1) && !flag.ends_with("false");
    });
}

bool KernelRequest::sets_standard() const {
    return std::ranges::any_of(options.flags, [](const std::string& flag) { return flag.find("-std") <= 1; });
}

std::vector<std::string> KernelRequest::settled_defines() const {
    std::map<std::string, std::string> by_name;
    for (const std::string& define : options.defines) {
        if (define.find('\n') != std::string::npos) throw InputError("a macro given with -D must fit on one line");
        const std::size_t equals = define.find('=');
        by_name[define.substr(0, equals)] = equals == std::string::npos ? define + "=1" : define;
    }
    std::vector<std::string> defines;
    defines.reserve(by_name.size());
    for (const auto& [name, define] : by_name) defines.push_back(define);
    return defines;
}

std::string KernelRequest::define_lines() const {
    return inspect::define_lines(settled_defines());
}

}  // namespace warpchalk
