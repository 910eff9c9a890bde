#include "scenarios/grading/class/marks_message.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/scenario/source_line_json.hpp"

namespace warpchalk::grading {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, reason, gist, advice, where, kind, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CriterionMark, result, fault, input, schedule, recording_path, shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Marks, status, file, obstacle, criteria, remark)

std::string encode_marks(const Marks& marks) {
    return nlohmann::json(marks).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Marks decode_marks(std::string_view bytes) {
    return nlohmann::json::parse(bytes).get<Marks>();
}

}  // namespace warpchalk::grading
