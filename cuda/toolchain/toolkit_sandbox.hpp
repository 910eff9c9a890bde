// What every job in the sandbox may read.
#pragma once

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// The toolkit, its host compiler, and our runtime with the libraries that it needs. Nothing is writable.
Sandbox toolkit_sandbox();

}  // namespace warpchalk
