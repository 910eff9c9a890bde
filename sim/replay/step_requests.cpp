#include "sim/replay/step_requests.hpp"

#include <algorithm>
#include <bit>

#include "sim/isa/async_copy.hpp"
#include "sim/isa/matrix.hpp"

namespace warpchalk {
namespace {

constexpr u32 widest_copied_piece = 16;

bool is_plain_width(u32 width) {
    return width <= widest_copied_piece && std::has_single_bit(width);
}

std::vector<Request> fragment_requests(const MatrixTransfer& transfer, const Step& step, const WarpView& warp) {
    const StepAccess& access = *step.access;
    const Registers registers(const_cast<std::byte*>(warp.cells(0)));
    const u32* strides = registers.cells<u32>(warp.kernel().ops[step.pc].slots[0]);
    const Request origins =
        transfer.address.request(access.request.width, registers, access.request.lanes | access.faulted);
    const u32 bytes = transfer.fragment.element_bytes();
    std::vector<Request> requests;
    for (u32 first = 0; first < transfer.fragment.elements(); first += origins.width / bytes) {
        Request& request = requests.emplace_back(origins);
        for (const u32 lane : Lanes{origins.lanes})
            request.addresses[lane] += bytes * transfer.index_of(transfer.fragment.place(lane, first), strides[lane]);
    }
    return requests;
}

std::vector<Request> copy_requests(const std::vector<CopiedBytes>& copies) {
    std::vector<Request> requests;
    const auto add = [&](AccessKind kind, u32 lane, Address address, u32 width) {
        if (width == 0) return;
        const auto alike = std::ranges::find_if(
            requests, [&](const Request& request) { return request.kind == kind && request.width == width; });
        Request& request = alike != requests.end() ? *alike : requests.emplace_back(Request{kind, width});
        request.lanes |= lane_bit(lane);
        request.addresses[lane] = address;
    };
    for (const CopiedBytes& copy : copies) add(AccessKind::load, copy.lane, copy.from, copy.read);
    for (const CopiedBytes& copy : copies) add(AccessKind::store, copy.lane, copy.to, copy.bytes);
    return requests;
}

std::shared_ptr<const StepAccess> access_for(const Request& request, const WarpView& warp) {
    const auto access = std::make_shared<StepAccess>();
    access->request = request;
    const u32 alignment = std::min(std::bit_floor(request.width), widest_copied_piece);
    for (const u32 lane : Lanes{request.lanes}) {
        const Address address = request.addresses[lane];
        const std::optional<Region>& region = access->regions[lane] = warp.region_near(address);
        if (region) access->space = region->space;
        const auto bytes = std::span(access->values[lane]).first(std::min(request.width, StepAccess::max_width));
        if (!region || !region->holds(address, request.width) || address % alignment != 0 ||
            !warp.read(lane, address, bytes))
            access->faulted |= lane_bit(lane);
    }
    access->request.lanes &= ~access->faulted;
    if (access->request.lanes != 0 && is_plain_width(request.width))
        access->cost =
            (access->space == Space::shared ? shared_cost : global_cost)(warp.launch().machine(), access->request);
    return access;
}

}  // namespace

bool visit_requests(const Step& step, const WarpView& warp, const Replay::Visitor& visitor) {
    if (!step.access || !step.is_access_step) return visitor(step, warp);
    const MatrixTransfer* transfer = matrix_transfer(warp.kernel(), step.pc);
    const std::vector<Request> requests = transfer != nullptr && transfer->role
                                              ? fragment_requests(*transfer, step, warp)
                                              : copy_requests(copied_bytes(warp, step.active));
    if (requests.empty()) return visitor(step, warp);
    Step part = step;
    return std::ranges::all_of(requests, [&](const Request& request) {
        part.access = access_for(request, warp);
        return visitor(part, warp);
    });
}

bool has_known_cost(const StepAccess& access) {
    return access.cost.transactions != 0 || access.request.lanes == 0 || is_plain_width(access.request.width);
}

}  // namespace warpchalk
