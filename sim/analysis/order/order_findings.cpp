#include "sim/analysis/order/order_findings.hpp"

#include <fmt/format.h>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/order/missing_wait.hpp"
#include "sim/base/text.hpp"
#include "sim/source/host_code.hpp"

namespace warpchalk::order {
namespace {

// One of the two uses, at the byte that they share.
class Party {
public:
    Party(const OrderEvidence& evidence, bool later)
        : evidence_(evidence),
          conflict_(evidence.conflict),
          use_(later ? *conflict_.later : *conflict_.earlier),
          toucher_(later ? conflict_.later_toucher : conflict_.earlier_toucher) {}

    const Operation& operation() const { return *use_.operation; }
    const Role& role() const { return use_.role; }
    bool is_kernel() const { return operation().launch != nullptr; }
    bool has_thread() const { return is_kernel() && toucher_.covers(conflict_.address); }
    // A library's kernel has no line but that of its launch.
    SourceLine where() const { return use_.where.known() ? use_.where : operation().where(); }

    RelatedLine line() const {
        RelatedLine line{.where = where(), .callers = use_.callers};
        if (has_thread()) {
            line.step = toucher_.step;
            line.thread = {toucher_.step.block, toucher_.thread};
        }
        return line;
    }

    std::string subject(bool names_kernel) const {
        if (!is_kernel() && operation().kind != Operation::Kind::host_code) return operation().call;
        if (!is_kernel()) return operation().actor.stream == no_stream ? "the host" : "a host function";
        const Launch& launch = *operation().launch;
        std::string kernel = (launch.parent ? "child kernel " : "kernel ") + launch.kernel->name;
        if (!has_thread()) return kernel;
        return thread_text(launch, *line().thread) + (names_kernel ? " of " + kernel : "");
    }

    std::string_view verb() const {
        if (operation().kind == Operation::Kind::allocation) return "allocates";
        if (operation().kind == Operation::Kind::free) return "frees";
        if (role().reads && role().writes) return "atomically updates";
        return role().writes ? "writes" : "reads";
    }

    std::string object(const Party& other) const {
        inspect::Array array = own_array();
        // The host's code seldom shows the type, and a kernel's does.
        if (array.element.size == 0 && other.is_kernel()) array.element = other.own_array().element;
        if (array.name.empty() && other.is_kernel()) array = other.own_array();
        if (operation().kind == Operation::Kind::allocation || operation().kind == Operation::Kind::free)
            return inspect::array_title(array);
        if (array.element.size == 0)
            array.element = inspect::declared_element(evidence_.sources, array.name).value_or(ElementType{});
        const u32 width = has_thread() ? toucher_.width : other.has_thread() ? other.toucher_.width : 1;
        if (array.element.size == 0)
            return fmt::format("byte {} of {}", conflict_.address - array.begin, inspect::array_title(array));
        const Address address =
            has_thread() || other.has_thread() ? (has_thread() ? toucher_ : other.toucher_).address : conflict_.address;
        return inspect::element_name(array, address, width);
    }

private:
    using ElementType = inspect::ElementType;

    inspect::Array own_array() const {
        const Allocation& allocation = evidence_.memory.allocations()[conflict_.allocation];
        if (!is_kernel()) return inspect::describe_allocation(allocation, conflict_.allocation);
        const Space space = allocation.kind == AllocationKind::constant ? Space::constant : Space::global;
        return array_in(*operation().launch, {space, allocation.address, allocation.size, conflict_.allocation},
                        evidence_.memory);
    }

    const OrderEvidence& evidence_;
    const Conflict& conflict_;
    const Use& use_;
    const Toucher& toucher_;
};

std::string_view outcome_of(const Party& earlier, const Party& later) {
    if (earlier.operation().kind == Operation::Kind::allocation) return "The memory may not be there yet.";
    if (later.operation().kind == Operation::Kind::free) return "The memory may be gone before it is used.";
    if (!earlier.role().writes || !later.role().writes) return "The read may get the old value or the new one.";
    return earlier.role().reads || later.role().reads ? "Either may come first."
                                                      : "Either value may be the one that stays.";
}

std::string opening(const Party& earlier, const Party& later) {
    const std::string own = later.object(earlier);
    const std::string others = earlier.object(later);
    const auto is_whole = [](const Party& party) {
        return party.operation().kind == Operation::Kind::allocation || party.operation().kind == Operation::Kind::free;
    };
    const std::string object = own == others                          ? "it"
                               : is_whole(earlier) || is_whole(later) ? others
                                                                      : fmt::format("it, as {},", others);
    const std::string place = place_text(earlier.where(), later.where());
    const std::string subject = later.subject(false);
    const bool is_call = !later.is_kernel() && later.operation().kind != Operation::Kind::host_code;
    return fmt::format("{} {} {}, and {} {} {}{}{} in no fixed order. {}", is_call ? subject : capitalised(subject),
                       later.verb(), own, earlier.subject(true), earlier.verb(), object,
                       place.empty() ? "" : " " + place, place.empty() && object.ends_with(',') ? "" : ",",
                       outcome_of(earlier, later));
}

}  // namespace

Finding bare_finding(const OrderEvidence& evidence) {
    const Party earlier(evidence, false);
    const Party later(evidence, true);
    const RelatedLine own = later.line();
    Finding finding;
    if (later.is_kernel())
        finding = finding_about(FindingKind::race, *later.operation().launch,
                                {*own.thread, *own.step, own.where, own.callers}, evidence.conflict.later_threads);
    finding.kind = later.operation().kind == Operation::Kind::free ? FindingKind::use_after_free : FindingKind::race;
    finding.where = own.where;
    finding.callers = own.callers;
    finding.related.push_back(earlier.line());
    return finding;
}

void add_words(Finding& finding, const OrderEvidence& evidence) {
    const Party earlier(evidence, false);
    const Party later(evidence, true);
    Diagnosis diagnosis = diagnose(evidence);
    finding.message = opening(earlier, later);
    finding.details = std::move(diagnosis.causes);
    finding.advice = std::move(diagnosis.cure);
    finding.related.front().message =
        fmt::format("the other {}: {} {} {}.", earlier.is_kernel() ? "access" : "operation", earlier.subject(true),
                    earlier.verb(), earlier.object(later));
    for (const Party* party : {&earlier, &later}) {
        const Operation& operation = party->operation();
        if (!party->is_kernel() || !operation.where().known() || operation.where() == party->where()) continue;
        const std::string stream = operation.launch->parent || evidence.related
                                       ? ""
                                       : ", in " + actor_title(evidence.timelines, operation.actor);
        finding.related.push_back(
            {.where = operation.where(),
             .message = fmt::format("{} is launched here{}.", operation.launch->kernel->name, stream),
             .callers = {operation.callers.begin() + 1, operation.callers.end()}});
    }
    if (evidence.related) return;
    const auto side_of = [&](const Party& party) {
        const Operation& operation = party.operation();
        return MissingWait::Side{operation.number, actor_title(evidence.timelines, operation.actor),
                                 party.role().writes};
    };
    const bool frees = later.operation().kind == Operation::Kind::free;
    finding.missing_wait = {side_of(earlier), side_of(later), evidence.conflict.address,
                            frees ? earlier.object(later) : later.object(earlier), std::move(diagnosis.call)};
}

}  // namespace warpchalk::order
