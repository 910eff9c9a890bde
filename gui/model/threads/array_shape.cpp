#include "gui/model/threads/array_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/inspect/kernel_names.hpp"

namespace warpchalk::gui {
namespace {

struct KnownShapes {
    std::map<u32, std::vector<inspect::Array>> arrays;  // By launch, like the next.
    std::map<u32, shapes::LaunchShapes> launches;
    std::map<std::string, std::vector<u64>> buffers;
};

std::vector<u64> declared_extents(const Session& session, const inspect::Array& array) {
    const std::vector<Allocation>& allocations = session.run->replay.allocations();
    if (!array.extents.empty() || !session.target.scenario || array.space != Space::global ||
        array.id >= allocations.size()) {
        return array.extents;
    }
    const auto [known, added] = session.run->cache<KnownShapes>().buffers.try_emplace(allocations[array.id].name);
    if (added) known->second = buffer_shape(*session.target.scenario, session.knobs, known->first);
    return known->second;
}

}  // namespace

const std::vector<inspect::Array>& named_arrays(const Session& session) {
    const Launch& launch = *session.moment.launch;
    const auto [known, added] = session.run->cache<KnownShapes>().arrays.try_emplace(launch.index);
    if (added) {
        session.run->replay.seek(session.moment.position);
        const std::vector<Allocation>& allocations = session.run->replay.allocations();
        for (const inspect::Array& array : inspect::launch_arrays(launch, allocations)) {
            known->second.push_back(inspect::describe_as_in_kernel(
                launch, {array.space, array.begin, array.bytes, array.id}, allocations[array.id]));
        }
    }
    return known->second;
}

std::string host_name(const Session& session, const inspect::Array& array) {
    const std::vector<Allocation>& allocations = session.run->replay.allocations();
    if (array.space != Space::global || array.id >= allocations.size()) return {};
    const std::string name = inspect::describe_allocation(allocations[array.id]).name;
    return name == array.name ? "" : name;
}

std::optional<u64> chosen_for(const Session& session, const ByArray& choices, const inspect::Array& array) {
    for (const std::string& name : {array.name, host_name(session, array)})
        if (const auto own = choices.find(name); own != choices.end() && !name.empty()) return own->second;
    return std::nullopt;
}

shapes::Shape own_shape(const Session& session, const inspect::Array& array) {
    Run& run = *session.run;
    const Launch& launch = *session.moment.launch;
    inspect::Array declared = array;
    declared.extents = declared_extents(session, array);
    auto& known = run.cache<KnownShapes>().launches;
    return known.try_emplace(launch.index, run.replay, run.inspector, launch).first->second.shape(declared);
}

ArrayShape shape_of(const Session& session, const inspect::Array& array) {
    using Source = ArrayShape::Source;
    const Launch* launch = session.moment.launch;
    if (array.scalar || launch == nullptr) return {};
    const ByArray widths = show_options(session.show).widths;
    if (const std::optional<u64> own = chosen_for(session, widths, array)) return {*own, 0, Source::chosen};
    const auto common = widths.find("");
    // A width for all is not meant for arrays whose type gives them one.
    if (common != widths.end() && array.extents.size() < 2 && array.bytes > common->second * array.element_size(1))
        return {common->second, 0, Source::chosen};

    const shapes::Shape shape = own_shape(session, array);
    const Source source = shape.width == 0 ? Source::none : shape.is_declared ? Source::declared : Source::accesses;
    return {shape.width, shape.layer_rows, source, shape.padding};
}

std::optional<u64> matrix_width(const Session& session, const inspect::Array& array) {
    const u64 width = shape_of(session, array).width;
    return width == 0 ? std::nullopt : std::optional(width);
}

std::vector<u64> likely_widths(const Launch& launch, u64 count) {
    constexpr std::size_t most = 10;
    std::set<u64> widths;
    const auto offer = [&](u64 width) {
        if (width > 1 && width < count && count % width == 0 && widths.size() < most) widths.insert(width);
    };
    for (const KernelParameter& parameter : launch.kernel->parameters) {
        if (parameter.size <= sizeof(u64) && parameter.offset + parameter.size <= launch.arguments.size())
            offer(inspect::bits_of(std::span(launch.arguments).subspan(parameter.offset, parameter.size)));
    }
    const auto side = static_cast<u64>(std::llround(std::sqrt(static_cast<double>(count))));
    for (const u64 width : {side, u64{launch.block.x}, u64{launch.block.x} * launch.grid.x}) offer(width);
    for (u64 width = std::bit_ceil(side) * 4; width > 1; width /= 2) offer(width);
    return {widths.begin(), widths.end()};
}

}  // namespace warpchalk::gui
