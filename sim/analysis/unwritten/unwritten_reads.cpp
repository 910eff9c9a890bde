#include "sim/analysis/unwritten/unwritten_reads.hpp"

#include <algorithm>

#include "sim/analysis/common/block_joiner.hpp"
#include "sim/analysis/common/library_code.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/analysis/common/texel_read.hpp"
#include "sim/analysis/flow/taint_tracker.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/machine/reserved_shared.hpp"

namespace warpchalk {
namespace {

u32 place_of_read(std::vector<UnwrittenRead>& reads, const UnwrittenRead& read) {
    // Each thread may have a heap allocation of its own: one line is then still one read.
    const auto found = std::ranges::find_if(reads, [&](const UnwrittenRead& known) {
        const bool both_on_heap = std::min(known.region.begin, read.region.begin) >= heap_addresses_begin &&
                                  read.region.space == Space::global;
        return known.pc == read.pc && known.user_pc == read.user_pc && known.region.space == read.region.space &&
               (both_on_heap || known.region == read.region);
    });
    if (found != reads.end()) return static_cast<u32>(found - reads.begin());
    reads.push_back({read.pc, read.user_pc, read.region, read.kind, read.width});
    return static_cast<u32>(reads.size() - 1);
}

bool overlaps_a_field(const inspect::ElementType& type, u64 offset, u64 width) {
    if (type.fields.empty()) return true;
    return std::ranges::any_of(type.fields, [&](const inspect::Field& field) {
        const u64 size = field.bytes();
        if (offset >= field.offset + size || field.offset >= offset + width) return false;
        return offset < field.offset || !field.extents.empty() ||
               overlaps_a_field(field.type, offset - field.offset, width);
    });
}

class UnwrittenWatcher : public TaintTracker {
public:
    UnwrittenWatcher(const Launch& launch, WrittenMemory& written, UnwrittenLog& log)
        : TaintTracker(accesses | faults | blocks | synchronisation),
          launch_(launch),
          shared_count_(launch.kernel->shared_arrays.size()),
          written_(written),
          log_(log) {}

    void on_block_start(const BlockEvent& block) override {
        shared_.resize(std::max(shared_.size(), (block.place + 1) * shared_count_));
        for (u32 id = 0; id < shared_count_; ++id) {
            const SharedArray& array = launch_.kernel->shared_arrays[id];
            WrittenBytes& bytes = shared_[block.place * shared_count_ + id];
            incomplete_shared_ -= bytes.complete() ? 0 : 1;
            bytes.reset(launch_.shared_region(id).size);
            if (array.symbol == reserved_shared_symbol) bytes.mark(0, array.size);
            incomplete_shared_ += bytes.complete() ? 0 : 1;
        }
    }

    void on_block_end(const BlockEvent& block) override {
        for (UnwrittenRead& read : log_.reads)
            if (read.use && read.region.space == Space::shared && read.use->occurrence.thread.block == block.block)
                read.written_later =
                    bytes_of(read.region, block.place).any(read.use->address - read.region.begin, read.width);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) final {
        if (access.region.space == Space::shared) {
            if (incomplete_shared_ != 0) check_shared(warp, access);
        } else if (access.region.space == Space::global && !written_.of(access.region.id).complete()) {
            check_global(warp, access);
        }
    }

    void on_uncounted(const WarpView& warp, const UncountedAccess& access) final {
        if (const std::optional<WarpAccess> read = texel_read(warp, access)) on_access(warp, *read);
    }

    bool wants(const Region& region, AccessKind /*kind*/) const final {
        return region.space == Space::shared || (region.space == Space::global && !written_.of(region.id).complete());
    }

    void on_fault(const WarpView& /*warp*/, const MemoryFault& fault) override {
        if (!fault.region || fault.kind == FaultKind::freed) {
            log_.lost_pointer = true;
        } else if (fault.request->kind != AccessKind::load) {
            log_.refused_stores.emplace(fault.region->space, fault.region->id);
        }
    }

protected:
    WrittenBytes& bytes_of(const Region& region, u32 place) {
        return region.space == Space::shared ? shared_[place * shared_count_ + region.id] : written_.of(region.id);
    }

    [[gnu::noinline]] void check_shared(const WarpView& warp, const WarpAccess& access) {
        WrittenBytes& bytes = bytes_of(access.region, warp.place());
        if (bytes.complete()) return;
        check(warp, access, bytes);
        if (bytes.complete()) --incomplete_shared_;
    }

    void note_store(u32 allocation) {
        if (std::exchange(latest_stored_to_, allocation) != allocation) log_.stored_to.insert(allocation);
    }

    virtual void check_global(const WarpView& warp, const WarpAccess& access) {
        if (access.kind != AccessKind::load) note_store(access.region.id);
        check(warp, access, written_.of(access.region.id));
    }

    void check(const WarpView& warp, const WarpAccess& access, WrittenBytes& bytes) {
        const LaneMask lanes = access.kind != AccessKind::store ? bytes.unwritten_lanes(access) : 0;
        if (lanes != 0 && !moves_tile(warp, access) && warp.where().known()) note_read(warp, access, lanes);
        if (access.kind != AccessKind::load) bytes.mark(access);
    }

    // The toolkit's block-wide algorithms move whole tiles about, however few of the items are valid.
    bool moves_tile(const WarpView& warp, const WarpAccess& access) const {
        if (access.kind != AccessKind::load || access.region.space != Space::shared) return false;
        for (const StackFrame& frame : warp.stack()) {
            const OpInfo& info = launch_.kernel->info[frame.pc];
            if (is_library_code(*launch_.kernel, info)) return true;
            if (info.where.known()) break;
        }
        return false;
    }

    // A tile at a matrix's edge may have spare rows, whose products go to shared memory and no further.
    bool stages_product(const WarpView& warp, const UnwrittenRead& read) const {
        const OpInfo& info = launch_.kernel->info[warp.pc()];
        const OperandUse* target = info.read_as(OperandRole::address);
        if (!launch_.kernel->info[read.pc].is_matrix || !info.is_matrix || target == nullptr) return false;
        return target->space == Space::shared ||
               space_of(warp.operand_bits(warp.innermost(), target->operand->elements[0], 0)) == Space::shared;
    }

    virtual void note_read(const WarpView& warp, const WarpAccess& access, LaneMask lanes) {
        const OpInfo& info = launch_.kernel->info[warp.pc()];
        const u32 subject =
            place_of_read(log_.reads, {warp.pc(), warp.user_pc(), access.region, access.kind, access.width});
        UnwrittenRead& read = log_.reads[subject];
        read.threads.add(warp, lanes);
        if (read.use) return;
        if (info.is_atomic() && info.operation != Operation::exchange) {
            read.region = access.region;
            read.use = {Occurrence::at(warp, lowest_lane(lanes)), access.address(lowest_lane(lanes))};
            return;
        }
        TaintSource source{subject, Occurrence::at(warp, 0)};
        for (const u32 lane : Lanes{lanes}) source.origin[lane] = access.address(lane);
        track(warp, lanes, std::move(source));
    }

    void on_use(const WarpView& warp, const TaintedUse& use) override {
        UnwrittenRead& read = log_.reads[use.source.subject];
        if (read.use || stages_product(warp, read)) return;
        const Address address = use.source.origin[use.lane];
        const Region region = warp.region_near(address).value_or(read.region);
        if (is_spare_part_of_record(warp, region, address, read, use.only_copy)) return;
        read.region = region;
        read.use = {use.occurrence(), address, Occurrence::at(warp, 0)};
    }

    // Padding, or a field that is merely copied along with others that were written.
    bool is_spare_part_of_record(const WarpView& warp, const Region& region, Address address, const UnwrittenRead& read,
                                 bool only_copy) {
        constexpr u64 assumed_record_bytes = 16;
        auto array = arrays_.find(region.begin);
        if (array == arrays_.end()) array = arrays_.emplace(region.begin, inspect::describe_array(warp, region)).first;
        const inspect::ElementType& element = array->second.element;
        const bool is_record = element.kind == inspect::ElementType::Kind::record;
        // A shared array whose type is not known holds structs; elsewhere, a copy byte by byte may be one of padding.
        const bool untyped = element.size == 0 || (element.size == 1 && region.space == Space::shared);
        const bool bytewise = ptx::size_of(launch_.kernel->info[read.pc].type) == 1;
        const bool unnamed_record = element.size == 0 && region.space == Space::shared;
        if (!is_record && !unnamed_record && !(untyped && bytewise)) return false;
        const u64 size = is_record && element.size != 0 ? element.size : assumed_record_bytes;
        const u64 inside = (address - array->second.origin) % size;
        if (is_record && !overlaps_a_field(element, inside, read.width)) return true;
        const u64 start = address - region.begin - std::min(inside, address - region.begin);
        return only_copy && bytes_of(region, warp.place()).any(start, std::min(size, region.size - start));
    }

    const Launch& launch_;
    std::size_t shared_count_;
    WrittenMemory& written_;
    std::vector<WrittenBytes> shared_;  // By place, and then by array.
    u64 incomplete_shared_ = 0;
    u32 latest_stored_to_ = ~u32{0};
    UnwrittenLog& log_;
    std::map<Address, inspect::Array> arrays_;
};

class SpeculativeUnwrittenWatcher final : public UnwrittenWatcher,
                                          public Speculation,
                                          public BlockJoiner,
                                          public Repeatable {
public:
    // A fork has an `overlay`, and changes nothing else that it is given until it commits.
    SpeculativeUnwrittenWatcher(const Launch& launch, WrittenMemory& written, UnwrittenLog& log,
                                std::shared_ptr<NewlyWritten> overlay)
        : UnwrittenWatcher(launch, written, overlay ? own_log_ : log), committed_(log), overlay_(std::move(overlay)) {}

    u64 evidence() const override { return evidence_; }

    // A tainted value must be followed from the moment it is loaded.
    bool can_defer(const WarpAccess& access) const override {
        return access.kind == AccessKind::store || !wants(access.region, access.kind) || !reads_unwritten(access);
    }
    void on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* /*replaced*/) override {
        on_access(warp, access);
    }

    bool can_join(const TracedBlock& block) override {
        bool written = true;
        for_each_stretch(block, BlockFootprint::Use::loaded, [&](u32 allocation, u64 offset, u64 size) {
            written = written && written_.of(allocation).all(offset, size);
        });
        return written;
    }

    void on_whole_block(const TracedBlock& block) override {
        for_each_stretch(block, BlockFootprint::Use::stored, [&](u32 allocation, u64 offset, u64 size) {
            note_store(allocation);
            overlay_ ? overlay_->mark(allocation, offset, size) : written_.of(allocation).mark(offset, size);
        });
    }

    // What was written then still is, unless a copy has brought unwritten bytes.
    std::any remember() const override { return Remembered{written_.losses(), log_.stored_to}; }
    bool can_repeat(const std::any& memory, std::span<const Region> /*touched*/) const override {
        return std::any_cast<const Remembered&>(memory).losses == written_.losses();
    }
    void repeat(const std::any& memory) override {
        log_.stored_to = std::any_cast<const Remembered&>(memory).stored_to;
    }

    std::unique_ptr<Observer> fork() override {
        std::shared_ptr<NewlyWritten> overlay = forks_overlay_.lock();
        if (!overlay) forks_overlay_ = overlay = std::make_shared<NewlyWritten>(written_);
        return std::make_unique<SpeculativeUnwrittenWatcher>(launch_, written_, log_, std::move(overlay));
    }
    void commit() override {
        for (const u32 allocation : log_.stored_to) overlay_->commit(allocation);
        committed_.stored_to.merge(log_.stored_to);
    }

private:
    struct Remembered {
        u64 losses = 0;
        std::set<u32> stored_to;
    };

    // In the arrays that are not complete.
    void for_each_stretch(const TracedBlock& block, BlockFootprint::Use use,
                          FunctionRef<void(u32 allocation, u64 offset, u64 size)> visit) const {
        const std::span<const BlockFootprint::Part> parts = block.footprint->parts();
        for (std::size_t part = 0; part < parts.size(); ++part) {
            if (!wants(parts[part].region, AccessKind::load)) continue;
            for (const auto& [offset, size] : block.footprint->bytes(part, use).stretches)
                visit(parts[part].region.id, offset + block.shifts[part], size);
        }
    }

    // Of a global array that is not complete.
    bool reads_unwritten(const WarpAccess& access) const {
        const LaneMask lanes = written_.of(access.region.id).unwritten_lanes(access);
        return lanes != 0 && !(overlay_ && overlay_->covers(access, lanes));
    }

    void check_global(const WarpView& warp, const WarpAccess& access) override {
        if (!overlay_) return UnwrittenWatcher::check_global(warp, access);
        if (access.kind != AccessKind::load) note_store(access.region.id);
        if (access.kind != AccessKind::store && reads_unwritten(access)) ++evidence_;
        if (access.kind != AccessKind::load)
            access.for_each_stretch([&](u64 offset, u64 size) { overlay_->mark(access.region.id, offset, size); });
    }

    void note_read(const WarpView& warp, const WarpAccess& access, LaneMask lanes) override {
        ++evidence_;
        if (!overlay_) UnwrittenWatcher::note_read(warp, access, lanes);
    }

    UnwrittenLog own_log_;
    UnwrittenLog& committed_;
    std::shared_ptr<NewlyWritten> overlay_;
    std::weak_ptr<NewlyWritten> forks_overlay_;
    u64 evidence_ = 0;
};

}  // namespace

std::unique_ptr<Observer> watch_unwritten_reads(const Launch& launch, WrittenMemory& written, UnwrittenLog& log) {
    return std::make_unique<SpeculativeUnwrittenWatcher>(launch, written, log, nullptr);
}

}  // namespace warpchalk
