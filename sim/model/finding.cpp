#include "sim/model/finding.hpp"

#include <array>

namespace warpchalk {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 26> finding_kind_names{
    "out-of-bounds",
    "misaligned",
    "use-after-free",
    "host-pointer",
    "device-pointer",
    "uninitialized",
    "race",
    "barrier-divergence",
    "warp-sync",
    "invalid-launch",
    "bad-copy",
    "bad-free",
    "leak",
    "assert",
    "no-progress",
    "arithmetic",
    "bad-call",
    "uncoalesced",
    "bank-conflict",
    "few-blocks",
    "low-occupancy",
    "spills",
    "crowded-atomics",
    "needless-double",
    "copy-bound",
    "divergence",
};

}  // namespace

std::string_view name_of(FindingKind kind) {
    return finding_kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Severity severity) {
    return severity_names.at(static_cast<std::size_t>(severity));
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    for (std::size_t i = 0; i < finding_kind_names.size(); ++i)
        if (finding_kind_names[i] == name) return static_cast<FindingKind>(i);
    return std::nullopt;
}

}  // namespace warpchalk
