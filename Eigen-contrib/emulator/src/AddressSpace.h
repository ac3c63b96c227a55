// The memory that the runtime knows. Device memory is closed to the host except while queued work runs.
#pragma once

#include <eigen_gpu_emulator/runtime_types.h>

#include <cstdint>
#include <map>

namespace Eigen::internal::emulator {

constexpr std::size_t kMemoryBytes = std::size_t{16} << 30;

struct Allocation {
  char* begin;
  std::size_t bytes;
  cudaMemoryType type;
  int device;
  char* mapping;  // null for the user's own memory, registered with us
  std::size_t mapping_bytes;
  unsigned long long id;  // that no other has had

  bool isUsersOwn() const { return mapping == nullptr; }
  bool holds(const void* pointer, std::size_t length) const {
    return length <= bytes - static_cast<std::size_t>(static_cast<const char*>(pointer) - begin);
  }
};

class AddressSpace {
 public:
  // Poisoned memory that ends near a guard page, or null if there is too little left.
  void* allocate(std::size_t bytes, cudaMemoryType type, int device);
  void adopt(void* begin, std::size_t bytes, int device);
  void release(const void* begin);
  void releaseAllOf(int device, bool keep_host_memory);

  // The allocation that holds this byte, or null.
  const Allocation* find(const void* pointer) const;

  void openDeviceMemory(bool open);

  std::size_t liveBytes() const { return live_bytes_; }
  std::int64_t liveAllocations() const { return static_cast<std::int64_t>(allocations_.size()); }
  std::int64_t allocatedBytes() const { return allocated_bytes_; }

 private:
  std::map<const void*, Allocation> allocations_;
  std::size_t live_bytes_ = 0;
  std::int64_t allocated_bytes_ = 0;
  unsigned long long last_id_ = 0;
};

// Turns a kernel's bad access into a fault of its device, and explains the host's access to device memory.
void catchBadAccesses(const AddressSpace& space);

}  // namespace Eigen::internal::emulator
