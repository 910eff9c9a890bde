// The commands. Each returns the exit status, or throws InputError or Unsupported.
#pragma once

#include "cli/request.hpp"

namespace warpchalk::cli {

int run_view_command(const Request& request);
int run_check_command(const Request& request);
int run_trace_command(const Request& request);
int run_compare_command(const Request& request);
int run_export_command(const Request& request);
int run_list_command(const Request& request);

}  // namespace warpchalk::cli
