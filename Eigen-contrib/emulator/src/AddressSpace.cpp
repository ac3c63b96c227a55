#include "AddressSpace.h"

#include <eigen_gpu_emulator/launch.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "Sanitizer.h"

namespace Eigen::internal::emulator {
namespace {

// What cudaMalloc promises.
constexpr std::size_t kAlignment = 256;

std::size_t pageBytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t roundUp(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit * unit; }

// The first and the last page of a mapping always stay closed.
void setAccess(const Allocation& allocation, bool open) {
  mprotect(allocation.mapping + pageBytes(), allocation.mapping_bytes - 2 * pageBytes(),
           open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

const AddressSpace* watched_space = nullptr;
struct sigaction previous_action;

void onBadAccess(int signal, siginfo_t* info, void* context) {
  if (insideKernel()) fault(cudaErrorIllegalAddress, "illegal address");
  if (watched_space->find(info->si_addr) != nullptr) {
    std::fprintf(stderr, "Eigen GPU emulator: the host accessed device memory at %p; copy it to the host first\n",
                 info->si_addr);
    std::abort();
  }
  if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &previous_action, nullptr);  // the access is retried, and fails the usual way
  }
}

}  // namespace

void* AddressSpace::allocate(std::size_t bytes, cudaMemoryType type, int device) {
  if (bytes > kMemoryBytes - live_bytes_) return nullptr;
  const std::size_t mapping_bytes = roundUp(bytes, pageBytes()) + 2 * pageBytes();
  void* mapped = mmap(nullptr, mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;

  char* mapping = static_cast<char*>(mapped);
  char* begin = mapping + mapping_bytes - pageBytes() - roundUp(bytes, kAlignment);
  const Allocation allocation{begin, bytes, type, device, mapping, mapping_bytes, ++last_id_};
  setAccess(allocation, true);
  std::memset(mapping + pageBytes(), kPoisonByte, mapping_bytes - 2 * pageBytes());
  forbidAccess(mapping + pageBytes(), mapping_bytes - 2 * pageBytes());
  allowAccess(begin, bytes);
  if (type == cudaMemoryTypeDevice) setAccess(allocation, false);

  allocations_.emplace(begin, allocation);
  live_bytes_ += bytes;
  allocated_bytes_ += static_cast<std::int64_t>(bytes);
  return begin;
}

void AddressSpace::adopt(void* begin, std::size_t bytes, int device) {
  allocations_.emplace(
      begin, Allocation{static_cast<char*>(begin), bytes, cudaMemoryTypeHost, device, nullptr, 0, ++last_id_});
}

void AddressSpace::release(const void* begin) {
  const auto found = allocations_.find(begin);
  if (found == allocations_.end()) return;
  const Allocation& allocation = found->second;
  if (allocation.mapping != nullptr) {
    allowAccess(allocation.mapping, allocation.mapping_bytes);
    munmap(allocation.mapping, allocation.mapping_bytes);
    live_bytes_ -= allocation.bytes;
  }
  allocations_.erase(found);
}

void AddressSpace::releaseAllOf(int device, bool keep_host_memory) {
  for (auto next = allocations_.begin(); next != allocations_.end();) {
    const Allocation& allocation = (next++)->second;
    if (allocation.device == device && !(keep_host_memory && allocation.type == cudaMemoryTypeHost))
      release(allocation.begin);
  }
}

const Allocation* AddressSpace::find(const void* pointer) const {
  const auto after = allocations_.upper_bound(pointer);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& candidate = std::prev(after)->second;
  return std::less<const void*>()(pointer, candidate.begin + candidate.bytes) ? &candidate : nullptr;
}

void AddressSpace::openDeviceMemory(bool open) {
  for (const auto& [begin, allocation] : allocations_) {
    if (allocation.type == cudaMemoryTypeDevice) setAccess(allocation, open);
  }
}

void catchBadAccesses(const AddressSpace& space) {
  watched_space = &space;
  struct sigaction action {};
  action.sa_sigaction = &onBadAccess;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;  // a kernel's fault leaves the handler without returning
  sigaction(SIGSEGV, &action, &previous_action);
}

}  // namespace Eigen::internal::emulator
