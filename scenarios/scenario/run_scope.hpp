// What a prediction's names mean: measures of a run, and what the buffers hold at its end.
#pragma once

#include <optional>

#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/measure.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

class RunScope final : public NameScope {
public:
    // Stands in for Replay::play when accesses of this kind, or of any, are measured.
    using Player = std::function<void(Span, std::optional<AccessKind>, const Replay::Visitor&)>;

    RunScope(HostScope& host, Replay& replay, Player player = {})
        : host_(host), replay_(replay), player_(std::move(player)) {}

    // Gives the report of the same run optimised, which it must keep. Without one, `estimate()` is a mistake.
    // `printed` gives that run's output.
    void estimate_with(std::function<const Report&()> optimised, std::function<std::string()> printed = {}) {
        optimised_ = std::move(optimised);
        printed_ = std::move(printed);
    }

    Value look_up(const ExpressionNode& node) override;

    // The step that best shows the first thing measured.
    std::optional<Position> shown_at() const { return shown_at_; }

private:
    Value contents(const std::string& buffer);
    void play(Span steps, std::optional<AccessKind> kind, const Replay::Visitor& visitor);
    Value of_accesses(const Measure& measure);
    Value of_launch(const Measure& measure);
    Value of_findings(const Measure& measure);
    std::optional<u64> filter(const Measure& measure, std::string_view name);
    const LaunchSpan& launch_numbered(u64 number) const;

    HostScope& host_;
    Replay& replay_;
    Player player_;
    std::function<const Report&()> optimised_;
    std::function<std::string()> printed_;
    std::optional<Position> shown_at_;
};

}  // namespace warpchalk
