// The secret in a class's link. It is kept, so that the link outlasts a restart.
#pragma once

#include <string>

namespace warpchalk::serve {

// $WARPCHALK_TOKEN; or else, if one is `needed`, this user's saved one. Empty for none. Throws InputError.
std::string class_token(bool needed, bool renew);

}  // namespace warpchalk::serve
