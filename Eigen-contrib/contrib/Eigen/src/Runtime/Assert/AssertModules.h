// The translation units that hold device code. Each has its own copy of the pointer to the mailbox, because device
// code is not linked across them, and each copy must be set on each GPU.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "../Table.h"

namespace Eigen::internal::gpu {

struct AssertModules {
  // Moves `number` on to the next module's. Null after the last.
  const void* sinkAfter(std::uint64_t& number) {
    const std::lock_guard lock(mutex);
    const auto next = sinks.from(number + 1);
    if (next == sinks.end()) return nullptr;
    number = next.key().words[0];
    return *next;
  }

  std::mutex mutex;
  Table<const void*> sinks;  // by number, in the order of loading
  std::atomic<std::uint64_t> newest{0};
};

EIGEN_GPU_ONE_PER_PROCESS AssertModules& assertModules() {
  static auto* const modules = new AssertModules;
  return *modules;
}

class AssertModule {
 public:
  explicit AssertModule(const void* sink_symbol) {
    const std::lock_guard lock(assertModules().mutex);
    number_ = ++assertModules().newest;
    assertModules().sinks[number_] = sink_symbol;
  }
  AssertModule(const AssertModule&) = delete;
  AssertModule& operator=(const AssertModule&) = delete;
  ~AssertModule() {
    const std::lock_guard lock(assertModules().mutex);
    assertModules().sinks.erase(assertModules().sinks.from(number_));
  }

 private:
  std::uint64_t number_;
};

}  // namespace Eigen::internal::gpu
