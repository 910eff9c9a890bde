// One simulated run, with what has been worked out about it so far. A new run starts with nothing remembered.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "gui/model/base/type_map.hpp"
#include "gui/model/run/landmarks.hpp"
#include "gui/model/run/trace.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::gui {

struct HighlightedFile {
    std::vector<std::string_view> lines;
    std::vector<std::vector<inspect::Highlight>> tokens;  // By line.
};

struct GpuModel;

class Run {
public:
    Run(std::shared_ptr<const Recording> recording, const RunControl& control)
        : replay(std::move(recording), control) {}

    Replay replay;
    inspect::Inspector inspector;
    std::shared_ptr<const GpuModel> gpu;  // Null until the Real GPU view is shown.

    const Report& report() const { return replay.report(); }
    // The reference lasts until a few more have been asked for.
    const Trace& trace(u32 launch, BlockRange blocks, Position around);
    const std::vector<Landmark>& landmarks(Unit unit);
    // It lasts as long as the run.
    const HighlightedFile& highlighted(const SourceFile& file);
    // What one file has worked out about this run. It is for commands and models, not for drawing.
    template <typename T>
    T& cache() {
        return caches_.get<T>();
    }

private:
    TypeMap caches_;
    std::list<Trace> traces_;  // The most recently used comes first.
    std::map<Unit, std::vector<Landmark>> landmarks_;
    std::list<std::pair<SourceFile, HighlightedFile>> files_;
};

}  // namespace warpchalk::gui
