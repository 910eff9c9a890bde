// What the server does with each request. docs/serving.md has the protocol.
#pragma once

#include "cli/serve/access.hpp"
#include "cli/serve/allowance.hpp"
#include "cli/serve/desk.hpp"
#include "cli/serve/shelf.hpp"
#include "cli/serve/worker_files.hpp"
#include "scenarios/site/orders.hpp"

namespace warpchalk::serve {

// What this computer can safely do for students.
site::Offer own_offer();

class Service {
public:
    Service(const Access& access, Shelf& shelf, Desk& desk, WorkerFiles scenarios);

    // Any thread may call this.
    Reply answer(const Call& call);

private:
    Reply route(const Call& call);
    Reply take_order(const Call& call, bool is_kernel);
    const Sources& files_of(const std::string& scenario) const;

    const Access& access_;
    Shelf& shelf_;
    Desk& desk_;
    WorkerFiles scenarios_;
    site::Offer offer_ = own_offer();
    Allowance kernels_{{.things = "kernels", .each_minute = 300, .in_a_burst = 60, .at_once = 4}};
    Allowance programs_{{.things = "programs", .each_minute = 20, .in_a_burst = 10, .at_once = 2}};
};

}  // namespace warpchalk::serve
