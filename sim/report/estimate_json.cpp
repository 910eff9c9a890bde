#include "sim/report/estimate_json.hpp"

#include "sim/model/estimate_words.hpp"

namespace warpchalk {
namespace {

using Json = nlohmann::ordered_json;

double per_second(double amount, const KernelEstimate& estimate) {
    return estimate.seconds > 0 ? amount / estimate.seconds : 0;
}

Json level_json(const KernelEstimate& estimate, const LevelTraffic& level, bool is_cache) {
    Json object{{"read_bytes", level.read_bytes},
                {"written_bytes", level.written_bytes},
                {"bytes_per_second", per_second(level.read_bytes + level.written_bytes, estimate)},
                {"peak_bytes_per_second", level.peak_bytes_per_second}};
    if (is_cache) object["hit_rate"] = level.hit_rate;
    return object;
}

Json operations_json(const KernelEstimate& estimate, const Operations& unit) {
    return {{"operations", unit.count},
            {"per_second", per_second(unit.count, estimate)},
            {"peak_per_second", unit.peak_per_second}};
}

}  // namespace

Json estimate_json(const KernelEstimate& estimate) {
    const Occupancy& held = estimate.residency;
    Json lines = Json::array();
    for (const LineTime& line : estimate.lines)
        lines.push_back({{"file", line.where.file}, {"line", line.where.line}, {"seconds", line.seconds}});
    return {{"seconds", estimate.seconds},
            {"cycles", estimate.cycles},
            {"limit", name_of(estimate.bottleneck)},
            {"limit_use", estimate.bottleneck_use},
            {"explanation", limit_sentence(estimate)},
            {"machine_instructions", estimate.machine_instructions},
            {"registers", held.registers},
            {"spill_bytes", held.spill_bytes},
            {"shared_bytes", held.shared_bytes},
            {"resident_blocks", held.blocks},
            {"resident_warps", held.warps},
            {"occupancy", occupancy_of(held)},
            {"occupancy_limiter", name_of(held.limiter)},
            {"waves", held.waves},
            {"fp32", operations_json(estimate, estimate.fp32)},
            {"fp64", operations_json(estimate, estimate.fp64)},
            {"tensor", operations_json(estimate, estimate.tensor)},
            {"shared", level_json(estimate, estimate.shared, false)},
            {"l1", level_json(estimate, estimate.l1, true)},
            {"l2", level_json(estimate, estimate.l2, true)},
            {"dram", level_json(estimate, estimate.dram, false)},
            {"lines", std::move(lines)}};
}

Json work_json(const TimedWork& work) {
    return {
        {"kind", name_of(work.kind)}, {"stream", work.stream},   {"launch", work.launch ? Json(*work.launch) : Json()},
        {"bytes", work.bytes},        {"file", work.where.file}, {"line", work.where.line},
        {"start", work.start},        {"end", work.end}};
}

Json contest_json(const Contest& contest) {
    Json changes = Json::object();
    for (const Change& change : contest.changes) changes[std::string(change.name)] = change.values;
    const Json limits = Json::array({name_of(contest.bottlenecks[0]), name_of(contest.bottlenecks[1])});
    return {{"titles", contest.titles},
            {"verdict", contest.verdict},
            {"seconds", contest.is_decided ? Json(contest.seconds) : Json()},
            {"faster", contest.faster ? Json(*contest.faster) : Json()},
            {"speedup", contest.is_decided ? Json(contest.seconds[0] / contest.seconds[1]) : Json()},
            {"limits", contest.is_decided ? limits : Json()},
            {"changes", std::move(changes)}};
}

}  // namespace warpchalk
