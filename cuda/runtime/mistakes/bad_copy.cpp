#include <fmt/format.h>

#include <array>

#include "cuda/runtime/host/host_arrays.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/mistakes/phrases.hpp"

namespace warpchalk::runtime {
namespace {

struct CopySide {
    CopySide(std::string_view its_role, const Rows& its_rows)
        : role(its_role), rows(its_rows), place(memory().locate(its_rows.address)) {}

    bool is_pageable() const { return place.kind == Place::Kind::pageable; }
    bool is_device() const { return place.kind == Place::Kind::device; }
    std::string phrase() const {
        if (is_pageable()) return "ordinary host memory";
        const char* kind = is_device() ? "device" : place.kind == Place::Kind::pinned ? "pinned host" : "managed";
        return place.allocation != nullptr ? fmt::format("{}, in {} memory", name_phrase(*place.allocation), kind)
                                           : "device memory";
    }

    std::string_view role;  // "destination"
    Rows rows;
    Place place;
};

[[noreturn]] void fail_copy(const std::string& reason, std::string advice, const Allocation* allocation,
                            cudaError_t error = cudaErrorInvalidValue) {
    fail_with(error, {.kind = FindingKind::bad_copy,
                      .message = fmt::format("{} failed and did nothing: {}.", current_site().call, reason),
                      .advice = std::move(advice),
                      .related = allocation != nullptr ? history_of(*allocation) : std::vector<RelatedLine>{}});
}

// "leap, has only 8 bytes: 8 elements of type bool"
std::string host_array_phrase(const HostArray& array) {
    if (array.kind == HostArray::Kind::heap_block) {
        return fmt::format("a host array from malloc or new{}, has at most {}",
                           array.name.empty() ? "" : " that " + array.name + " points to", counted(array.size, "byte"));
    }
    const bool is_vector = array.kind == HostArray::Kind::vector_elements;
    std::string phrase = fmt::format("the {} {}, has only {}", is_vector ? "vector" : "host's variable", array.name,
                                     counted(array.size, "byte"));
    if ((is_vector || array.kind == HostArray::Kind::variable) && !array.element.empty() && array.element_bytes != 0)
        phrase += fmt::format(": {} of type {}", counted(array.size / array.element_bytes, "element"), array.element);
    return phrase;
}

std::string advice_on_host_array(const HostArray& array, u64 offset, u64 span) {
    using Kind = HostArray::Kind;
    if (array.kind == Kind::pointer_variable) return fmt::format("Pass {} itself, without the &.", array.name);
    if (array.kind == Kind::vector_variable)
        return fmt::format("A vector keeps its elements elsewhere. Pass {0}.data(), not &{0}.", array.name);
    if (offset != 0)
        return "An offset added to a pointer counts elements, not bytes; and the size must leave room for the offset.";
    if (array.kind == Kind::heap_block)
        return "Sizes are in bytes, for malloc too: is a sizeof missing there, or is the copy too long?";
    if (array.kind == Kind::vector_elements && span <= array.capacity)
        return fmt::format(
            "A vector has only size() elements, whatever room it has reserved. Call {}.resize() first, or copy less.",
            array.name);
    if (array.size != 0 && span % array.size == 0)
        return fmt::format(
            "That is exactly {} times its size. Is the sizeof of the right type, and the count that of {}?",
            span / array.size, array.name);
    return fmt::format("Make {} larger, or copy less.", array.name);
}

// Checks each end of one copy or fill.
class CopyJudge {
public:
    explicit CopyJudge(const Extent& extent) : extent_(extent) {}

    // One row needs no pitch, but a wrong one fails it.
    void check_copied_pitch(const CopySide& side) const {
        if (extent_.is_one_row() && side.rows.pitch == 0) return;
        check_pitch(side, extent_.is_one_row() ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
    }

    void check_pitch(const CopySide& side, cudaError_t error) const {
        if (side.rows.pitch >= extent_.width) return;
        fail_copy(
            fmt::format("a row has {}, but the {}'s pitch is only {}", counted(extent_.width, "byte"), side.role,
                        with_commas(side.rows.pitch)),
            "Both are in bytes. For memory from cudaMallocPitch, pass the pitch that it gave; for a plain array, the "
            "size of one row.",
            side.place.allocation, error);
    }

    void check_not_null(const CopySide& side) const {
        if (side.rows.address != 0) return;
        fail_copy(
            fmt::format("the {} is a null pointer", side.role),
            "Was it allocated, and did that succeed? A function that allocates for its caller needs the pointer's "
            "address, or a reference to it.",
            nullptr);
    }

    void check_bounds(const CopySide& side) const {
        const u64 span = side.rows.span(extent_);
        const Allocation* allocation = side.place.allocation;
        if (side.is_pageable()) check_host_array(side, span);
        if (side.is_pageable() ? !is_mapped(side.rows.address, span) : allocation == nullptr) {
            fail_copy(
                fmt::format("the {} is not {} of memory that this program owns", side.role, counted(span, "byte")),
                "Check that the pointer has been set, and that its array is as large as the copy.", nullptr);
        }
        if (allocation == nullptr) return;
        if (allocation->freed) {
            fail_copy(fmt::format("its {}, {}, has already been freed", side.role, name_phrase(*allocation)),
                      "Free it only after its last use.", allocation);
        }
        if (Region{.begin = allocation->address, .size = allocation->size}.holds(side.rows.address, span)) return;
        const bool from_start = side.rows.address == allocation->address;
        fail_copy(fmt::format("it would {} {} {} {}, which has only {}", side.role == "source" ? "read" : "write",
                              counted(span, "byte"),
                              !from_start             ? "starting at"
                              : side.role == "source" ? "from"
                                                      : "to",
                              position_phrase(*allocation, side.rows.address), counted(allocation->size, "byte")),
                  advice_on_size(*allocation, span, from_start), allocation);
    }

private:
    static void check_host_array(const CopySide& side, u64 span) {
        const Address address = side.rows.address;
        const std::optional<HostArray> array =
            is_mapped(address, 1) ? host_array_short_of(session().lines(), address, span) : std::nullopt;
        if (!array) return;
        const u64 offset = address - array->address;
        const std::string amount =
            counted(span, "byte") + (offset != 0 ? fmt::format(" from byte {} on", with_commas(offset)) : "");
        const std::string reason = fmt::format("its {}, {}", side.role, host_array_phrase(*array));
        const std::string advice = advice_on_host_array(*array, offset, span);
        const bool reads = side.role == "source";
        if (!reads && offset + span > array->capacity)
            fail_copy(fmt::format("it would write {}, but {}", amount, reason), advice, nullptr);
        // This does no harm to the simulator, and a GPU's runtime does it.
        session().report({.kind = FindingKind::bad_copy,
                          .message = fmt::format("{} {} {}, but {}.", current_site().call, reads ? "reads" : "writes",
                                                 amount, reason),
                          .advice = advice},
                         current_site());
    }

    static std::string advice_on_size(const Allocation& allocation, u64 span, bool from_start) {
        if (!from_start) {
            return "An offset added to a pointer counts elements, not bytes; and the size must leave room for the "
                   "offset.";
        }
        const bool counted_in_bytes = session().sources().code_at(allocation.allocated_at).mentions("sizeof");
        const u64 ratio = span % allocation.size == 0 ? span / allocation.size : 0;
        if ((ratio == 4 || ratio == 8) && allocation.allocated_at.known() && !counted_in_bytes) {
            return fmt::format(
                "That is exactly {} times its size. Sizes are in bytes: is a sizeof missing where it is allocated?",
                ratio);
        }
        return "Use the size that it was allocated with, or allocate more.";
    }

    Extent extent_;
};

std::string_view direction_name(cudaMemcpyKind kind) {
    constexpr std::array names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                               "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"};
    return static_cast<std::size_t>(kind) < names.size() ? names[kind] : "no direction at all";
}

std::string_view fitting_direction(const CopySide& to, const CopySide& from) {
    if (to.is_device()) return direction_name(from.is_device() ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice);
    return direction_name(from.is_device() ? cudaMemcpyDeviceToHost : cudaMemcpyDefault);
}

void check_direction(const CopySide& to, const CopySide& from, cudaMemcpyKind kind) {
    const bool says_to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool says_from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    const bool to_is_wrong = says_to_device && to.is_pageable();
    if (!to_is_wrong && !(says_from_device && from.is_pageable())) return;
    const CopySide& wrong = to_is_wrong ? to : from;
    const CopySide& other = to_is_wrong ? from : to;
    if (other.is_pageable()) {
        fail_copy(fmt::format("it says {}, but the {} is ordinary host memory", direction_name(kind), wrong.role),
                  advice_on_host_address(wrong.rows.address), nullptr);
    }
    std::string advice = fmt::format("To copy this way, say {}.", fitting_direction(to, from));
    if (kind != cudaMemcpyDeviceToDevice)
        advice += " To copy the other way, swap the two pointers: the destination comes first.";
    fail_copy(fmt::format("it says {}, but the destination is {}{} and the source is {}", direction_name(kind),
                          to.phrase(), to.is_pageable() ? "" : ",", from.phrase()),
              advice, nullptr);
}

// An H100 carries these out, since it can tell from the pointers, but CUDA does not promise to.
void warn_of_device_on_host_side(const CopySide& to, const CopySide& from, cudaMemcpyKind kind) {
    const bool to_is_wrong = to.is_device() && (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyHostToHost);
    const bool from_is_wrong = from.is_device() && (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyHostToHost);
    if (!to_is_wrong && !from_is_wrong) return;
    const CopySide& wrong = to_is_wrong ? to : from;
    session().report(
        {.kind = FindingKind::bad_copy,
         .severity = Severity::warning,
         .message = fmt::format("{} says {}, but the {} is {}.", current_site().call, direction_name(kind), wrong.role,
                                wrong.phrase()),
         .details = {"An H100 copies from the source to the destination all the same, but CUDA does not promise that."},
         .advice =
             fmt::format("Say {}, or check the pointers: the destination comes first.", fitting_direction(to, from))},
        current_site());
}

// A kernel's heap can be set from the host, but not copied.
void check_not_heap(const CopySide& side) {
    const Allocation* allocation = side.place.allocation;
    if (allocation == nullptr || allocation->kind != AllocationKind::heap) return;
    fail_copy(fmt::format("its {} is from malloc or new in a kernel", side.role),
              "Only kernels can use such memory. Let one copy it to or from memory that cudaMalloc gave.", allocation);
}

[[noreturn]] void fail_outside_slice(std::string_view role, const cudaPitchedPtr& box, u64 rows, cudaError_t error) {
    fail_copy(fmt::format("it reaches to row {} of a slice, but the {}'s ysize is only {}", with_commas(rows), role,
                          with_commas(box.ysize)),
              "The last argument of make_cudaPitchedPtr is the number of rows in one slice.",
              memory().locate(address_of(box.ptr)).allocation, error);
}

}  // namespace

void check_is_direction(cudaMemcpyKind kind) {
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) {
        fail_copy("its direction is not one of the cudaMemcpy... constants", "The size comes before the direction.",
                  nullptr, cudaErrorInvalidMemcpyDirection);
    }
}

void check_copy(const CopyWork& copy) {
    const CopySide to("destination", copy.to);
    const CopySide from("source", copy.from);
    const CopyJudge judge(copy.extent);
    judge.check_copied_pitch(to);
    judge.check_copied_pitch(from);
    check_is_direction(copy.kind);
    for (const CopySide* side : {&to, &from}) {
        judge.check_not_null(*side);
        check_not_heap(*side);
    }
    check_direction(to, from, copy.kind);
    judge.check_bounds(to);
    judge.check_bounds(from);
    warn_of_device_on_host_side(to, from, copy.kind);
}

void check_fill(const FillWork& fill) {
    const CopySide to("destination", fill.to);
    const CopyJudge judge(fill.extent);
    if (!fill.extent.is_one_row()) judge.check_pitch(to, cudaErrorInvalidValue);
    judge.check_not_null(to);
    if (to.is_pageable()) {
        fail_copy("it sets device memory, and was given ordinary host memory",
                  advice_on_host_address(fill.to.address) + " For host memory, use memset.", nullptr);
    }
    judge.check_bounds(to);
}

void check_copy_ahead(const CopyWork& copy) {
    if (!memory().is_planned(copy.to.address) && !memory().is_planned(copy.from.address)) check_copy(copy);
}

void check_fill_ahead(const FillWork& fill) {
    if (!memory().is_planned(fill.to.address)) check_fill(fill);
}

void refuse_unknown_symbol(const void* symbol) {
    const bool is_allocation = memory().block_holding(address_of(symbol)) != nullptr;
    fail_copy("its symbol is not a __device__ or __constant__ variable",
              is_allocation ? "For memory from cudaMalloc, use cudaMemcpy."
                            : "Pass the variable itself: not its address with &, and not its name in quotes.",
              nullptr, cudaErrorInvalidSymbol);
}

void check_copied_box(std::string_view role, const cudaPitchedPtr& box, cudaPos position, const Extent& part,
                      u64 element) {
    const CopySide side(role, {address_of(box.ptr), box.pitch});
    const CopyJudge judge(part);
    // The error code tells that the pitch is first compared with the width in elements.
    if (box.pitch < part.width / element) judge.check_copied_pitch(side);
    if (part.depth > 1 && box.ysize < part.height)
        fail_outside_slice(role, box, part.height, cudaErrorInvalidPitchValue);
    if (box.pitch != 0 && !ends_by(position.x, part.width, box.pitch)) {
        fail_copy(fmt::format("it reaches to byte {} of a row, but the {}'s pitch is only {}",
                              with_commas(position.x + part.width), role, with_commas(box.pitch)),
                  "The pitch is in bytes. So are the width and the position's x, unless an array takes part.",
                  side.place.allocation);
    }
    if (box.ysize != 0 && !ends_by(position.y, part.height, box.ysize))
        fail_outside_slice(role, box, position.y + part.height, cudaErrorInvalidValue);
}

void check_filled_box(const cudaPitchedPtr& box, const Extent& part) {
    if (box.ysize < part.height) fail_outside_slice("destination", box, part.height, cudaErrorInvalidValue);
}

void check_within_variable(std::string_view role, Address variable, u64 offset, u64 size) {
    CopySide side(role, {variable});
    side.rows.address += offset;
    CopyJudge({size}).check_bounds(side);
}

void check_direction_for(std::string_view what, cudaMemcpyKind kind, cudaMemcpyKind usual_kind, cudaError_t error) {
    if (kind == usual_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault) return;
    fail_copy(fmt::format("it says {}, but the {} is on the device", direction_name(kind), what),
              fmt::format("Say {}, or cudaMemcpyDefault.", direction_name(usual_kind)), nullptr, error);
}

void refuse_copy(const std::string& reason, std::string advice) {
    fail_copy(reason, std::move(advice), nullptr);
}

void refuse_copy_outside_array(Address array, const Extent& whole, cudaPos position, const Extent& part) {
    fail_copy(
        fmt::format("it reaches to byte {} of row {}, and the array has {} of {}", with_commas(position.x + part.width),
                    with_commas(position.y + part.height), counted(whole.height, "row"), counted(whole.width, "byte")),
        "Widths are in bytes for the 2D copies, and in elements for cudaMemcpy3D.", memory().locate(array).allocation);
}

}  // namespace warpchalk::runtime
