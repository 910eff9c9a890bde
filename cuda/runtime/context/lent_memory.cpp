#include "cuda/runtime/context/lent_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {
namespace {

u64 inode_of(int descriptor) {
    struct stat file{};
    return fstat(descriptor, &file) == 0 ? file.st_ino : 0;
}

u64 length_of_file(const LentMemory::Handle& handle) {
    return sizeof(u64) + handle.size;
}

template <class Shares>
auto share_at(Shares& shares, Address address) {
    return std::ranges::find(shares, address, [](const auto& each) { return each.second.address; });
}

class FileLock {
public:
    explicit FileLock(int descriptor) : descriptor_(descriptor) {
        while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
        }
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock() { flock(descriptor_, LOCK_UN); }

private:
    int descriptor_;
};

}  // namespace

LentMemory::Share& LentMemory::add(Address address, const Handle& handle, int descriptor) {
    void* mapped = mmap(nullptr, length_of_file(handle), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    return shares_[handle.file] = {address, handle, descriptor, static_cast<u64*>(mapped)};
}

LentMemory::Handle LentMemory::lend(Address address, u64 size) {
    if (const auto lent = share_at(shares_, address); lent != shares_.end()) return lent->second.handle;
    const int descriptor = memfd_create("warpchalk-lent", MFD_CLOEXEC);
    const Handle handle{inode_of(descriptor), size, getpid(), descriptor};
    require(ftruncate(descriptor, static_cast<off_t>(length_of_file(handle))) == 0, cudaErrorOperatingSystem);
    Share& share = add(address, handle, descriptor);
    if (has_worked_) publish(share);
    return handle;
}

Address LentMemory::open(const Handle& handle) {
    require(handle.process != getpid(), cudaErrorDeviceUninitialized);
    if (!shares_.contains(handle.file)) {
        const std::string path = fmt::format("/proc/{}/fd/{}", handle.process, handle.descriptor);
        struct stat file{};
        require(stat(path.c_str(), &file) == 0 && file.st_ino == handle.file &&
                static_cast<u64>(file.st_size) == length_of_file(handle));
        const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
        require(descriptor >= 0, cudaErrorOperatingSystem);
        add(memory().allocate(handle.size, Origin::borrowed), handle, descriptor);
    }
    Share& share = shares_.at(handle.file);
    ++share.openings;
    return share.address;
}

void LentMemory::close(Address address) {
    const auto opened = share_at(shares_, address);
    require(opened != shares_.end() && opened->second.openings != 0);
    if (--opened->second.openings != 0) return;
    wait_for_device();
    memory().release(address);
}

void LentMemory::forget(Address address) {
    const auto found = share_at(shares_, address);
    if (found == shares_.end()) return;
    munmap(found->second.turns, length_of_file(found->second.handle));
    ::close(found->second.descriptor);
    shares_.erase(found);
}

// What orders two processes, such as a pipe, is not seen. So that no race is made up, the bytes follow all earlier
// work.
void LentMemory::catch_up(const Share& share) {
    if (*share.turns == share.turns_seen) return;
    session().leave_unchecked({"races and unwritten elements in memory that processes share",
                               "More than one process worked while they shared memory through cudaIpcOpenMemHandle. "
                               "What puts their work in order cannot be seen from any one of them."});
    const InStream on_host(no_stream);
    session().apply(host::Wait{host::Awaited::device}, current_site());
    session().apply(host::CopyIn{.to = share.address, .bytes = {share.bytes()}}, current_site());
}

void LentMemory::publish(Share& share) {
    session().simulation().read(share.address, share.bytes());
    share.turns_seen = ++*share.turns;
}

void LentMemory::in_turn(FunctionRef<void()> work) {
    has_worked_ = true;
    if (shares_.empty()) return work();
    std::deque<FileLock> locks;
    for (const auto& [file, share] : shares_) {
        locks.emplace_back(share.descriptor);
        catch_up(share);
    }
    work();
    for (auto& [file, share] : shares_) publish(share);
}

}  // namespace warpchalk::runtime
