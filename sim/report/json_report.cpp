#include "sim/report/json_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/model/estimate_words.hpp"
#include "sim/report/estimate_json.hpp"
#include "sim/report/traffic_kinds.hpp"

namespace warpchalk {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_report_format = 1;

std::string compact(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json as_json(Dim3 extent) {
    return Json::array({extent.x, extent.y, extent.z});
}

void add_place(Json& object, const SourceLine& where) {
    object["file"] = where.file;
    object["line"] = where.line;
}

void add_occurrence(Json& object, const std::optional<StepName>& step, const std::optional<ThreadId>& thread) {
    object["launch"] = step ? Json(step->launch) : Json();
    object["block"] = thread ? Json(thread->block) : Json();
    object["thread"] = thread ? Json(thread->thread) : Json();
}

Json as_json(const Counts& counts) {
    Json object;
    for (const NamedCount& count : named_counts(counts)) object[count.name] = count.value;
    return object;
}

Json as_json(const SourceLine& where) {
    Json object;
    add_place(object, where);
    return object;
}

Json as_json(const LineCounts& line) {
    Json object = as_json(line.where);
    object["counts"] = as_json(line.counts);
    return object;
}

Json as_json(const RelatedLine& related) {
    Json object = as_json(related.where);
    object["message"] = related.message;
    object["callers"] = Json::array();
    for (const SourceLine& caller : related.callers) object["callers"].push_back(as_json(caller));
    add_occurrence(object, related.step, related.thread);
    return object;
}

Json as_json(const Witness::Run& run) {
    Json object;
    object["schedule"] = run.schedule;
    object["seed"] = run.seed;
    object["value"] = run.value;
    object["command"] = run.command;
    return object;
}

Json as_json(const Unchecked& part) {
    Json object{{"what", part.what}, {"why", part.why}};
    add_place(object, part.where);
    return object;
}

Json as_json(const Range& range) {
    return Json::array({range.first, range.last});
}

template <class T>
Json as_json(const std::vector<T>& items) {
    Json array = Json::array();
    for (const T& item : items) array.push_back(as_json(item));
    return array;
}

Json as_json(const LaunchReport& launch) {
    Json object;
    object["kernel"] = launch.kernel;
    object["grid"] = as_json(launch.grid);
    object["block"] = as_json(launch.block);
    object["dynamic_shared_bytes"] = launch.dynamic_shared_bytes;
    add_place(object, launch.where);
    object["parent"] = launch.parent ? Json(*launch.parent) : Json();
    object["finished"] = launch.finished;
    object["instructions"] = launch.instructions;
    object["counts"] = as_json(launch.counts);
    object["lines"] = as_json(launch.lines);
    const KernelEstimate* estimate = estimate_of(launch);
    object["estimate"] = estimate != nullptr ? estimate_json(*estimate) : Json();
    if (estimate == nullptr && launch.estimate) object["no_estimate"] = launch.estimate->lacks;
    return object;
}

Json as_json(const TimedWork& work) {
    return work_json(work);
}

Json as_json(const RangeReport& range) {
    Json object;
    object["name"] = range.name;
    add_place(object, range.where);
    object["parent"] = range.parent ? Json(*range.parent) : Json();
    object["mark"] = range.is_mark;
    object["ended"] = range.ended;
    object["first_launch"] = range.launches > 0 ? Json(range.first_launch) : Json();
    object["launches"] = range.launches;
    object["instructions"] = range.instructions;
    object["copied_bytes"] = range.copied_bytes;
    return object;
}

Json as_json(const Witness& witness) {
    Json object;
    object["schedules_tried"] = witness.schedules_tried;
    object["element"] = witness.runs.empty() ? Json() : Json(witness.element);
    object["runs"] = as_json(witness.runs);
    return object;
}

Json as_json(const Finding& finding) {
    Json object;
    object["kind"] = name_of(finding.kind);
    object["severity"] = name_of(finding.severity);
    add_place(object, finding.where);
    object["message"] = finding.message;
    object["details"] = finding.details;
    object["advice"] = finding.advice;
    object["related"] = as_json(finding.related);
    object["callers"] = as_json(finding.callers);
    object["kernel"] = finding.kernel;
    add_occurrence(object, finding.step, finding.thread);
    object["thread_count"] = finding.thread_count;
    object["threads"] = as_json(finding.threads);
    object["seconds_saved"] = finding.seconds_saved;
    if (finding.witness) object["witness"] = as_json(*finding.witness);
    return object;
}

Json run_as_json(const Report& report) {
    Json object;
    object["format"] = json_report_format;
    object["exit_code"] = report.exit_code;
    object["machine"] = report.settings.machine;
    object["build"] = name_of(report.settings.build);
    object["schedule"] = name_of(report.settings.schedule);
    object["seed"] = report.settings.seed;
    object["checks"] = name_of(report.settings.checks);
    object["interrupted"] = report.interrupted;
    object["unsupported"] = report.unsupported.empty() ? Json() : Json(report.unsupported);
    object["unchecked"] = as_json(report.unchecked);
    object["remarks"] = report.remarks;
    return object;
}

// One item to a line, and one in memory at a time: a run may have a million launches.
template <class T>
void append_json_list(std::string& text, std::string_view name, const std::vector<T>& items) {
    text += fmt::format(",\n\"{}\":[", name);
    for (const T& item : items) {
        text += &item == items.data() ? "\n" : ",\n";
        text += compact(as_json(item));
    }
    text += ']';
}

}  // namespace

std::string json_string(std::string_view text) {
    return compact(text);
}

std::string json_report(const Report& report) {
    std::string text = compact(run_as_json(report));
    text.pop_back();  // Reopens the object.
    append_json_list(text, "launches", report.launches);
    if (!report.ranges.empty()) append_json_list(text, "ranges", report.ranges);
    if (report.timeline) append_json_list(text, "timeline", report.timeline->work);
    append_json_list(text, "findings", report.findings);
    return text + "}\n";
}

std::string json_report(const Report& report, std::string_view name, std::string_view value) {
    std::string text = json_report(report);
    text.resize(text.rfind('}'));
    return fmt::format("{},\n\"{}\":{}}}\n", text, name, value);
}

std::string json_report(const Report& report, const Report& beside, const Contest& contest) {
    return json_report(report, "comparison",
                       fmt::format("{},\n\"beside\":{}", compact(contest_json(contest)), json_report(beside)));
}

}  // namespace warpchalk
