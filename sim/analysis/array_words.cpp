#include "sim/analysis/array_words.hpp"

#include <fmt/format.h>

namespace warpchalk {

inspect::Array array_in(const Launch& launch, const Region& region, const GlobalMemory& memory) {
    const bool allocated = region.space == Space::global || region.space == Space::constant;
    return inspect::describe_array(launch, region, allocated ? &memory.allocations()[region.id] : nullptr);
}

std::string_view verb_of(AccessKind kind) {
    if (kind == AccessKind::atomic) return "atomically updates";
    return kind == AccessKind::load ? "reads" : "writes";
}

void add_birthplace(Finding& finding, const inspect::Array& array) {
    if (!array.declared_at.known()) return;
    const bool allocated = array.space == Space::global;
    finding.related.push_back({array.declared_at, fmt::format("{} is {} here.", array.name.empty() ? "the array" : array.name,
                                                              allocated ? "allocated" : "declared")});
}

std::string element_type_text(const inspect::Array& array) {
    return array.element.name.empty() ? "..." : array.element.name;
}

}  // namespace warpchalk
