// What the chunks of a `.chalk` file hold. Each chunk is one record, which the caller ends.
#pragma once

#include "sim/format/chalk_fields.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"

namespace warpchalk::chalk {

void write_head(FieldWriter& out, const std::string& title, const Settings& settings);
void write_event(FieldWriter& out, const HostEvent& event);
// After the events of their chunk.
void write_calls(FieldWriter& out, const std::vector<HostCall>& calls);
void write_end(FieldWriter& out, const Recording& recording);
void write_report(FieldWriter& out, const Report& report);

void read_head(FieldReader& in, Recording& recording);
// Adds to the recording's events and calls.
void read_events(FieldReader& in, Recording& recording);
void read_end(FieldReader& in, Recording& recording);
void read_report(FieldReader& in, Report& report);

}  // namespace warpchalk::chalk
