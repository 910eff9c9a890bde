// Keeps the server's folders out of what it tells a student.
#pragma once

#include <exception>
#include <string>

namespace warpchalk::serve {

// For a worker. Files in its scratch folders, and the toolkit's headers, keep only their own names.
std::string without_server_paths(std::string text);
std::exception_ptr without_server_paths(const std::exception_ptr& failure);

}  // namespace warpchalk::serve
