#include "scenarios/grading/class/marks_message.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/scenario/source_line_json.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t widest_quote = 200;

std::string quoted_line(const Recording& recording, const SourceLine& where) {
    for (const HostEvent& event : recording.events) {
        const auto* source = std::get_if<host::AddSource>(&event.action);
        if (source != nullptr && source->file.name == where.file)
            return shortened(without_outer_blanks(source->file.line(where.line)), widest_quote);
    }
    return "";
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, reason, gist, advice, where, kind, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CriterionMark, result, fault, input, schedule, recording_path, shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Marks, status, file, obstacle, criteria, remark)

std::string encode_marks(Marks marks) {
    for (CriterionMark& mark : marks.criteria)
        if (mark.recording) mark.fault.code = quoted_line(*mark.recording, mark.fault.where);
    nlohmann::json fields(marks);
    if (marks.seconds) fields["seconds"] = *marks.seconds;
    return fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Marks decode_marks(std::string_view bytes) {
    const nlohmann::json fields = nlohmann::json::parse(bytes);
    auto marks = fields.get<Marks>();
    if (fields.contains("seconds")) marks.seconds = fields["seconds"].get<f64>();
    return marks;
}

}  // namespace warpchalk::grading
