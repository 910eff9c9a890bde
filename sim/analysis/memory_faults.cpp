#include "sim/analysis/memory_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analysis/culprits.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk {
namespace {

// The first refused access of one kind to one array on one line.
struct RefusedAccess {
    Culprit culprit;
    FaultKind fault = FaultKind::out_of_bounds;
    AccessKind kind = AccessKind::load;
    Address address = 0;
    u32 width = 0;
    std::optional<Region> region;
};

struct FaultyLine {
    std::vector<RefusedAccess> accesses;
    ThreadSet threads;

    bool has(const std::optional<Region>& region, AccessKind kind) const {
        constexpr std::size_t most_named = 4;
        return accesses.size() >= most_named || std::ranges::any_of(accesses, [&](const RefusedAccess& access) {
                   return access.region == region && access.kind == kind;
               });
    }
};

using FaultyLines = std::map<std::pair<u32, FaultKind>, FaultyLine>;

class FaultWatcher final : public BlockObserver {
public:
    explicit FaultWatcher(FaultyLines& committed) : BlockObserver(faults), committed_(committed) {}

    void on_fault(const WarpView& warp, const MemoryFault& fault) override {
        FaultyLine& line = lines_[{warp.kernel().info[warp.user_pc()].line_id, fault.kind}];
        line.threads.add(warp, fault.lanes);
        const Request& request = *fault.request;
        if (line.has(fault.region, request.kind)) return;
        const u32 lane = lowest_lane(fault.lanes);
        line.accesses.push_back(
            {Culprit::at(warp, lane), fault.kind, request.kind, request.addresses[lane], request.width, fault.region});
    }

    void commit() override {
        for (const auto& [key, line] : lines_) {
            FaultyLine& total = committed_[key];
            total.threads.merge(line.threads);
            for (const RefusedAccess& access : line.accesses)
                if (!total.has(access.region, access.kind)) total.accesses.push_back(access);
        }
    }

private:
    FaultyLines& committed_;
    FaultyLines lines_;
};

FindingKind finding_kind_of(FaultKind fault) {
    switch (fault) {
        case FaultKind::misaligned:
            return FindingKind::misaligned;
        case FaultKind::freed:
            return FindingKind::use_after_free;
        case FaultKind::unmapped:
        case FaultKind::not_a_function:
            return FindingKind::host_pointer;
        default:
            return FindingKind::out_of_bounds;
    }
}

class MemoryFaults final : public Analysis {
public:
    explicit MemoryFaults(const GlobalMemory& memory) : memory_(memory) {}

    std::unique_ptr<BlockObserver> watch(const Launch& /*launch*/) override {
        return std::make_unique<FaultWatcher>(lines_);
    }

    void end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) override {
        for (const auto& [key, line] : std::exchange(lines_, {})) {
            const RefusedAccess& first = line.accesses.front();
            Finding finding = finding_about(finding_kind_of(first.fault), launch, first.culprit, line.threads);
            finding.message = sentence_case(sentence(launch, first));
            if (const std::string others = others_text(launch, line.threads); !others.empty())
                finding.message += " " + others;
            for (std::size_t i = 1; i < line.accesses.size(); ++i)
                finding.details.push_back("On the same line, " + sentence(launch, line.accesses[i]));
            findings.add(std::move(finding));
        }
    }

private:
    std::string sentence(const Launch& launch, const RefusedAccess& access) const {
        const std::string who = thread_text(launch, access.culprit.thread);
        const std::string_view verb = access.kind == AccessKind::load    ? "reads"
                                      : access.kind == AccessKind::store ? "writes"
                                                                         : "updates";
        if (access.fault == FaultKind::not_a_function)
            return fmt::format("{} calls address {:#x}, where the GPU has no function.", who, access.address);
        if (!access.region)
            return fmt::format("{} {} address {:#x}, which is not in the GPU's memory.", who, verb, access.address);
        const bool allocated = access.region->space == Space::global || access.region->space == Space::constant;
        const inspect::Array array = inspect::describe_array(
            launch, *access.region, allocated ? &memory_.allocations()[access.region->id] : nullptr);
        const std::string deed =
            fmt::format("{} {} {}", who, verb, inspect::element_name(array, access.address, access.width));
        const std::string title = inspect::array_title(array);
        switch (access.fault) {
            case FaultKind::misaligned:
                return fmt::format("{} as {} bytes, at an address that is not a multiple of {}.", deed, access.width,
                                   access.width);
            case FaultKind::freed:
                return fmt::format("{}, but {} has been freed.", deed, title);
            case FaultKind::read_only:
                return fmt::format("{}, but a kernel can only read {}.", deed, title);
            default:
                return fmt::format("{}, but {} has {}.", deed, title, inspect::size_text(array));
        }
    }

    const GlobalMemory& memory_;
    FaultyLines lines_;
};

}  // namespace

std::unique_ptr<Analysis> make_memory_faults(const GlobalMemory& memory) {
    return std::make_unique<MemoryFaults>(memory);
}

}  // namespace warpchalk
