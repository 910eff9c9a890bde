#include "gui/model/threads/threads_model.hpp"

#include <algorithm>
#include <cmath>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/launch_output.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/array_claims.hpp"

namespace warpchalk::gui {
namespace {

constexpr u64 most_threads_shown_whole = 1024;
constexpr u64 most_elements_shown_whole = 4096;
constexpr u32 narrowest_sliver = 32;

RowPicture row_picture(const ThreadsScene& scene) {
    const Moment& moment = scene.moment;
    const Launch& launch = scene.launch;
    const u32 all_warps = launch.machine().warps_in(launch.block);
    const u32 fitting = launch.block.count() <= most_threads_on_stage
                            ? all_warps
                            : std::max(1U, (most_threads_on_stage - 4) / moment.warp_size());
    const u32 first_warp = moment.warp.warp / fitting * fitting;
    const u32 end_warp = std::min(all_warps, first_warp + fitting);

    RowPicture row;
    const BlockRange blocks = moment.blocks_on_stage();
    u32 first_lane = 0;
    for (u64 block = blocks.first; block <= blocks.last; ++block) {
        BlockBox& box =
            row.blocks.emplace_back(BlockBox{block, block_text(launch, block), block_hue(launch.grid, block)});
        for (u32 warp = first_warp; warp < end_warp; ++warp) {
            if (WarpId{block, warp} == moment.warp) first_lane = row.threads;
            box.warps.push_back(warp_box(scene, {block, warp}));
            row.threads += moment.lanes_in(warp);
        }
    }
    if (row.threads < launch.grid.count() * launch.block.count()) row.strip = grid_strip(moment);
    row.arrays = array_rows(scene, blocks, row.threads, first_lane);
    return row;
}

Printout printout_of(const Session& session) {
    constexpr std::size_t most_lines = 12;
    constexpr std::size_t most_letters = 160;
    Replay& replay = session.run->replay;
    const u32 launch = session.moment.launch->index;
    const std::size_t begin = replay.launches()[launch].output_before;
    const std::size_t end = end_of_launch_output(replay, launch);
    const std::string_view all = std::string_view(replay.output()).substr(begin, end - begin);
    replay.seek(session.moment.position);
    std::string_view rest = all.substr(0, std::max(begin, replay.printed()) - begin);
    const auto lines_in = [](std::string_view text) {
        return static_cast<std::size_t>(std::ranges::count(text, '\n')) +
               (text.empty() || text.ends_with('\n') ? 0 : 1);
    };
    Printout printout{.count = lines_in(rest),
                      .room = std::min(most_lines, lines_in(all)),
                      .longest = std::min({all.find('\n'), all.size(), most_letters})};
    while (!rest.empty() && printout.lines.size() < most_lines) {
        if (rest.ends_with('\n')) rest.remove_suffix(1);
        const std::size_t start = rest.rfind('\n') + 1;
        std::string line = drawable_line(rest.substr(start, most_letters));
        printout.longest = std::max(printout.longest, line.size());
        printout.lines.insert(printout.lines.begin(), std::move(line));
        rest = rest.substr(0, start);
    }
    return printout;
}

ThreadMarks thread_marks(const Session& session) {
    const std::vector<ThreadId>& stops = session.breakpoints.threads;
    ThreadMarks marks{.breakpoints = {stops.begin(), stops.end()}};
    std::erase_if(marks.breakpoints, [&](ThreadId thread) { return !has_thread(*session.moment.launch, thread); });
    if (const std::shared_ptr<const ValueHighlights> lights = value_highlights(session)) {
        for (const auto& [launch, thread] : lights->threads) {
            if (launch == session.moment.launch->index) marks.flowing.insert(thread);
        }
    }
    return marks;
}

// The names that the reader has mistyped, or left over from another launch.
void find_strangers(ThreadsModel& model) {
    const ShowOptions& options = model.options;
    std::set<std::string> names(options.pinned.begin(), options.pinned.end());
    names.insert(options.hidden.begin(), options.hidden.end());
    for (const ByArray* numbers :
         {&options.widths, &options.heights, &options.around, &options.spans, &options.images}) {
        for (const auto& [name, number] : *numbers) names.insert(name);
    }
    const auto strike = [&](const auto& arrays, const std::vector<ShownArray>& left_out) {
        for (const auto& array : arrays) names.erase(array.shown.key());
        for (const ShownArray& shown : left_out) names.erase(shown.key());
    };
    if (const auto* row = std::get_if<RowPicture>(&model.picture)) {
        strike(row->arrays.read, {});
        strike(row->arrays.written, row->arrays.left_out);
    } else {
        const ArrayMaps& arrays = std::get<MapPicture>(model.picture).arrays;
        strike(arrays.maps, arrays.left_out);
    }
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == grid_key; });
    model.strangers.assign(names.begin(), names.end());
}

}  // namespace

ThreadsZoom threads_zoom(const Session& session) {
    const Launch& launch = *session.moment.launch;
    const bool lines = is_flat(launch) && !has_matrices(session);
    const auto is_small = [](const inspect::Array& array) {
        return array.bytes / array.element_size(4) <= most_elements_shown_whole;
    };
    const bool small = launch.grid.count() <= most_threads_shown_whole / launch.block.count() &&
                       std::ranges::all_of(named_arrays(session), is_small);
    const ShowOptions options = show_options(session.show);
    const bool in_a_row = lines && options.around.empty() && options.spans.empty();
    const ZoomLevel usual = in_a_row ? ZoomLevel::warp : small ? ZoomLevel::grid : ZoomLevel::block;
    const float zoom = options.zoom.value_or(static_cast<float>(usual));
    const auto level = static_cast<ZoomLevel>(std::lround(zoom));
    // A wide warp that lies in one row of its block would be only a sliver of the map.
    const u32 warp_size = launch.machine().warp_size;
    const bool sliver = warp_size >= narrowest_sliver && launch.block.x >= warp_size;
    return {zoom, level, lines, level == ZoomLevel::warp && (lines || sliver)};
}

ThreadsModel threads_model(const Session& session) {
    const Moment& moment = session.moment;
    ThreadsModel model{.caption = step_caption(session), .options = stage_options(session), .chosen = moment.chosen};
    if (moment.launch == nullptr) return model;
    model.zoom = threads_zoom(session);
    model.marks = thread_marks(session);
    if (const std::shared_ptr<const ValueHighlights> lights = value_highlights(session))
        model.caption = lights->caption;
    model.launch_label = launch_label(session);
    model.earlier_launch = moment.launch->index > 0;
    model.later_launch = moment.launch->index + 1 < session.run->replay.launches().size();
    if (model.options.picture == Picture::sms) {
        model.picture = sm_picture(session);
    } else if (model.options.picture == Picture::rounds) {
        model.options.colouring = Colouring::step;
        model.picture = rounds_picture(threads_scene(session, warp_of(*moment.launch, moment.chosen)));
    } else if (model.options.picture == Picture::launches) {
        model.picture = launch_tree(session);
    } else {
        const ThreadsScene scene =
            threads_scene(session, model.zoom.row ? moment.warp : warp_of(*moment.launch, moment.chosen));
        if (!model.zoom.row || model.options.colouring != Colouring::step) model.legend = legend_of(scene);
        model.printout = printout_of(session);
        if (model.zoom.row) {
            model.picture = row_picture(scene);
        } else {
            model.picture = MapPicture{grid_map(scene, model.zoom.level, model.zoom.lines ? 8 : 1.3F),
                                       array_maps(scene, model.zoom.level)};
        }
        find_strangers(model);
    }
    session.run->replay.seek(moment.position);
    return model;
}

}  // namespace warpchalk::gui
