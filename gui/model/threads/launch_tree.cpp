#include "gui/model/threads/launch_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/quoted_code.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 most_launch_rows = 24;
constexpr u64 most_block_chips = 12;

LaunchRow launch_row(const Session& session, u32 index) {
    const Replay& replay = session.run->replay;
    const Launch& launch = *replay.launches()[index].launch;
    const Position now = session.moment.position;
    LaunchRow row{.index = index,
                  .parent = launch.parent,
                  .call = fmt::format("{}<<<{}, {}>>>", brief_name(launch.kernel->name), dim3_text(launch.grid),
                                      dim3_text(launch.block)),
                  .details = fmt::format("{} · from {}", counted(launch.grid.count() * launch.block.count(), "thread"),
                                         launch.parent ? "the GPU" : "the host"),
                  .current = index == session.moment.launch->index,
                  .begun = now > replay.launches()[index].steps.begin};
    // A scenario's launches have their lines in a file that the user is not shown.
    if (launch.where.known() && !has_extension(launch.where.file, ".toml"))
        row.details += fmt::format(", line {}", launch.where.line);
    for (auto above = launch.parent; above; above = replay.launches()[*above].launch->parent) ++row.depth;
    const std::vector<LaunchReport>& reports = replay.report().launches;
    BlockTimes times{.finished = index < reports.size() && reports[index].finished,
                     .stop = replay.launches()[index].steps.end};
    for (u64 block = 0; block < std::min(launch.grid.count(), most_block_chips); ++block) {
        times.spans.push_back(replay.span_of_blocks(index, block, block));
        row.blocks.push_back(times.stage(block, now));
    }
    row.more_blocks = launch.grid.count() - row.blocks.size();
    return row;
}

}  // namespace

// A child's own children run before its next sibling, so the order of the run is that of the tree.
LaunchTree launch_tree(const Session& session) {
    const std::vector<LaunchSpan>& launches = session.run->replay.launches();
    LaunchTree tree{.count = static_cast<u32>(launches.size())};
    const u32 current = session.moment.launch->index;
    const u32 end = std::min(tree.count, std::max(current + most_launch_rows / 2, most_launch_rows));
    const u32 first = end - std::min(end, most_launch_rows);
    for (auto above = launches[first].launch->parent; above; above = launches[*above].launch->parent)
        tree.rows.insert(tree.rows.begin(), launch_row(session, *above));
    for (u32 index = first; index < end; ++index) tree.rows.push_back(launch_row(session, index));
    return tree;
}

std::string launch_label(const Session& session) {
    const std::size_t count = session.run->replay.launches().size();
    if (count < 2) return {};
    const Launch& launch = *session.moment.launch;
    return fmt::format("launch {} of {}{}", with_commas(launch.index + 1), with_commas(count),
                       launch.parent ? ", a child of " + with_commas(*launch.parent + 1) : "");
}

}  // namespace warpchalk::gui
