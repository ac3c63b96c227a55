// Assertions for device code that are always on, name their values and leave the GPU usable.
#pragma once

#include "../Vendor/Intrinsics.h"
#include "AssertModules.h"
#include "AssertReport.h"

/// `EIGEN_GPU_ASSERT(condition, values...)` asserts in device code, in release builds too, and yields the condition.
/// All are evaluated once, like a function's arguments. A failure is reported at the next wait.
/// @ingroup errors
#define EIGEN_GPU_ASSERT(...) EIGEN_GPU_ASSERT_AS(#__VA_ARGS__, __VA_ARGS__)

/// The same, and returns from the function if the condition is false.
/// @ingroup errors
#define EIGEN_GPU_ASSERT_OR_RETURN(...)                          \
  do {                                                           \
    if (!EIGEN_GPU_ASSERT_AS(#__VA_ARGS__, __VA_ARGS__)) return; \
  } while (false)

/// The same, and returns `result` if the condition is false.
/// @ingroup errors
#define EIGEN_GPU_ASSERT_OR_RETURN_VALUE(result, ...)                     \
  do {                                                                    \
    if (!EIGEN_GPU_ASSERT_AS(#__VA_ARGS__, __VA_ARGS__)) return (result); \
  } while (false)

#if defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
#define EIGEN_GPU_ASSERT_AS(text, ...) ::Eigen::internal::gpu::conditionOf(__VA_ARGS__)
#else
#define EIGEN_GPU_ASSERT_AS(text, ...) \
  ::Eigen::internal::gpu::assertHolds(text, __FILE__, __func__, __LINE__, __VA_ARGS__)
#endif

namespace Eigen::internal::gpu {

template <typename Condition, typename... Values>
EIGEN_GPU_HOST_DEVICE bool conditionOf(const Condition& condition, const Values&... /*values*/) {
  return static_cast<bool>(condition);
}

#if !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
#if EIGEN_GPU_HAS_KERNELS

static __device__ AssertSink assert_sink;
static const AssertModule assert_module(&assert_sink);

// Out of line, so that a kernel pays for one branch.
[[maybe_unused]] static __device__ EIGEN_GPU_OUT_OF_LINE void writeAssertRecord(const AssertPlace& place,
                                                                                const AssertedValues& values) {
  const AssertSink sink = assert_sink;
  if (sink.silenced) return;
  // The kernel was launched with <<<...>>> before any device was made, so nothing would look for a record.
  if (sink.mailbox == nullptr) return abortKernel(place.text, place.file, place.line, place.function);
  const unsigned slot = dynamicSharedBytes() % kAssertSlots;
  const unsigned long long ticket = atomicAdd(&sink.counters->failures[slot], 1ULL);
  if (ticket >= kRecordsPerSlot) return;

  AssertRecord* record = nullptr;
  EIGEN_GPU_NO_UNROLL
  for (unsigned tried = 0; tried < kAssertRecords && record == nullptr; ++tried) {
    const unsigned long long order = atomicAdd(&sink.counters->records, 1ULL);
    AssertRecord& next = sink.mailbox->records[order % kAssertRecords];
    if (next.ready != 0) continue;
    next.order = order;
    record = &next;
  }
  // Filled outside the loop: the registers that this function needs are lost to its callers.
  if (record != nullptr) {
    record->slot = slot;
    record->block_index = {blockIdx.x, blockIdx.y, blockIdx.z};
    record->thread_index = {threadIdx.x, threadIdx.y, threadIdx.z};
    record->grid = {gridDim.x, gridDim.y, gridDim.z};
    record->block = {blockDim.x, blockDim.y, blockDim.z};
    describeAssertion(*record, place, values);
    __threadfence_system();
    record->ready = 1;
    __threadfence_system();
  }
  sink.mailbox->slots[slot] = record != nullptr ? SlotState::Recorded : SlotState::Unrecorded;
  __threadfence_system();
  sink.mailbox->any_failure = 1;
}

#endif  // EIGEN_GPU_HAS_KERNELS

template <typename Condition, typename... Values>
EIGEN_GPU_HOST_DEVICE bool assertHolds(const char* text, const char* file, const char* function, int line,
                                       const Condition& condition, const Values&... values) {
  if (__builtin_expect(static_cast<bool>(condition), true)) return true;
  const AssertPlace place{text, file, function, line};
#if EIGEN_GPU_DEVICE_PASS
  AssertedValues described;  // clearing it all would add much code to every assertion
  described.arguments = described.count = 0;
#else
  AssertedValues described{};
#endif
  ((appendValue(described, values), ++described.arguments), ...);
#if EIGEN_GPU_DEVICE_PASS
#if defined(__HIP__)
  // Keeps them on the stack. clang would give every thread of the block a copy in shared memory, up to 32 KB in all.
  asm volatile("" ::"v"(&place), "v"(&described));
#endif
  writeAssertRecord(place, described);
#elif defined(EIGEN_GPU_EMULATOR)
  emulator::insideKernel() ? writeAssertRecord(place, described) : reportHostAssertion(place, described);
#else
  reportHostAssertion(place, described);
#endif
  return false;
}

#endif  // EIGEN_GPU_NO_DEVICE_ASSERTS

}  // namespace Eigen::internal::gpu
