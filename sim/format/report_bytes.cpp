#include "sim/format/report_bytes.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/format/chalk_schema.hpp"

namespace warpchalk {

std::string encode_report(const Report& report) {
    chalk::FieldWriter fields;
    chalk::write_report(fields, report);
    fields.end_record();
    std::string bytes;
    for (const std::string_view piece : fields.pieces()) bytes += piece;
    return bytes;
}

Report decode_report(std::string_view bytes) {
    chalk::MemoryBudget budget(chalk_memory_limit);
    chalk::FieldReader fields(bytes, nullptr, budget);
    Report report;
    try {
        chalk::read_report(fields, report);
        fields.end_record();
    } catch (const chalk::Damaged& damage) {
        throw InputError(fmt::format("the program's report is damaged: {}", damage.what()));
    }
    return report;
}

}  // namespace warpchalk
