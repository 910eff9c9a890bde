#include "scenarios/grading/exercise/failure_place.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* failure_chunk_type = "mark";
constexpr std::size_t largest_failure_chunk = 1 << 16;

}  // namespace

OptionalChunk failure_chunk(const FailurePlace& place) {
    const Fault& fault = place.fault;
    nlohmann::json fields{{"format", 1},
                          {"reason", fault.reason.substr(0, largest_failure_chunk / 8)},
                          {"position", fault.position},
                          {"view", fault.view},
                          {"instruction_limit", place.instruction_limit}};
    if (fault.thread) fields["thread"] = {fault.thread->block, fault.thread->thread};
    if (fault.finding) fields["finding"] = *fault.finding;
    return {failure_chunk_type, fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

std::optional<FailurePlace> failure_place(std::span<const OptionalChunk> chunks) {
    const auto chunk = std::ranges::find(chunks, failure_chunk_type, &OptionalChunk::type);
    if (chunk == chunks.end()) return std::nullopt;
    try {
        const auto fields = nlohmann::json::parse(chunk->payload.substr(0, largest_failure_chunk));
        FailurePlace place{.fault = {.reason = fields.at("reason").get<std::string>(),
                                     .position = fields.at("position").get<u64>(),
                                     .view = fields.at("view").get<std::string>()},
                           .instruction_limit = fields.at("instruction_limit").get<u64>()};
        if (fields.contains("thread"))
            place.fault.thread = ThreadId{fields.at("thread").at(0).get<u64>(), fields.at("thread").at(1).get<u32>()};
        if (fields.contains("finding")) place.fault.finding = fields.at("finding").get<std::size_t>();
        return place;
    } catch (const nlohmann::json::exception&) {
        throw InputError("the recording is damaged: its note of where a solution failed cannot be read");
    }
}

RunControl as_it_was_marked(RunControl control, std::span<const OptionalChunk> chunks) {
    if (const std::optional<FailurePlace> place = failure_place(chunks)) {
        control.instruction_limit = place->instruction_limit;
        control.honour_ignore_comments = false;
    }
    return control;
}

}  // namespace warpchalk::grading
