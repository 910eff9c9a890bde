// Where copies are in flight or atomics queue, the Memory view shows that in place of sectors or banks.
#pragma once

#include "gui/views/view.hpp"

namespace warpchalk::gui {

// `layout` is the view's usual picture.
Stage with_queues_or_copies(const Session& session, Stage layout);

}  // namespace warpchalk::gui
