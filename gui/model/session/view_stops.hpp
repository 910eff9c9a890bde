// Steps that touch no memory, and that a view has a picture of: shuffles, votes and products of matrices in Registers,
// and the commits and waits of asynchronous copies in Memory. Stepping by access stops at them too.
#pragma once

#include "gui/model/session/session.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::gui {

enum class Way : u8 { forwards, backwards };

// Lanes bring values to one another.
bool is_exchange(const InstructionDesc& instruction);
bool shows_more_than_accesses(const Session& session);
bool stops_at(const Session& session, const InstructionDesc& instruction);

// The first or the last step of the span that is `wanted`. It moves the replay.
std::optional<Position> find_step(Run& run, Span span, Way way, FunctionRef<bool(const InstructionDesc&)> wanted);
std::optional<Position> stop_within(const Session& session, Span span, Way way);

}  // namespace warpchalk::gui
