// Sees the host's own code use memory that the device can use too, and lets it go on as if nothing had happened.
#pragma once

namespace warpchalk::runtime {

// Before any other handler of signals is set.
void catch_host_touches();

}  // namespace warpchalk::runtime
