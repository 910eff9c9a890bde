#include "gui/model/run/run.hpp"

#include <algorithm>

namespace warpchalk::gui {

const Trace& Run::trace(u32 launch, BlockRange blocks, Position around) {
    constexpr std::size_t traces_kept = 16;
    const TraceExtent extent = trace_extent(replay, launch, blocks, around);
    const auto found = std::ranges::find(traces_, extent, &Trace::extent);
    if (found != traces_.end()) {
        traces_.splice(traces_.begin(), traces_, found);
    } else {
        traces_.push_front(make_trace(replay, inspector, extent));
        if (traces_.size() > traces_kept) traces_.pop_back();
    }
    return traces_.front();
}

const std::vector<Landmark>& Run::landmarks(Unit unit) {
    if (!landmarks_.contains(unit)) landmarks_.emplace(unit, find_landmarks(replay, unit));
    return landmarks_.at(unit);
}

const HighlightedFile& Run::highlighted(const SourceFile& file) {
    for (const auto& [known, result] : files_)
        if (known.name == file.name && known.text == file.text) return result;
    auto& [kept, result] = files_.emplace_back(file, HighlightedFile{});
    for (std::string_view rest = kept.text; !rest.empty();) {
        std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        if (line.ends_with('\r')) line.remove_suffix(1);
        result.lines.push_back(line);
    }
    result.tokens = inspect::highlight(file.text);
    result.tokens.resize(result.lines.size());
    return result;
}

}  // namespace warpchalk::gui
