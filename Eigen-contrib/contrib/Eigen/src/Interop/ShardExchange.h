// One rank's part in the exchange of partial results, and the memory that holds them afterwards.
#pragma once

#include "../Containers/DeviceMemory.h"
#include "MergeShards.h"
#include "Synchronize.h"

namespace Eigen::internal::gpu {

class ShardExchange {
 public:
  ShardExchange(const GpuDevice& device, gpuComm_t comm) : device_(device), comm_(comm) {}

  // `reduce(partials)` fills that many bytes, and returns whether it could. If not, this rank still takes its part, so
  // that the others hear of the failure and do not wait for ever.
  template <typename Reduce>
  bool run(std::size_t accumulator_bytes, ShardHeader header, const Reduce& reduce) {
    if (!findPlace()) return false;
    if (accumulator_bytes == 0) return reduce(nullptr);
    if (!allocate(accumulator_bytes)) return false;
    {
      OnFailure tell_the_others([&] { return writeHeaders({ShardHeader::Failed, 0, 0, 0}) && gather(); });
      if (!tell_the_others.unless(reduce(slots_.partials<char>(slots_.own)) && writeHeaders(header))) return false;
    }
    return gather();
  }

  // Whether the exchange, which may have been part of a group, is on the stream with no error so far.
  bool settle() const { return static_cast<bool>(EIGEN_GPU_TRY(gpuCommSettle(comm_))); }

  // Whether the exchange was queued on this stream.
  bool isOn(gpuStream_t stream) const { return device_.isAlive() && device().stream() == stream; }
  const GpuDevice& device() const { return device_.get(); }
  const ShardSlots& slots() const { return slots_; }

 private:
  bool findPlace() {
    int ordinal = 0;
    return requireCommunicator(comm_) && settle() && EIGEN_GPU_TRY(gpuCommCount(comm_, &slots_.ranks)) &&
           EIGEN_GPU_TRY(gpuCommRank(comm_, &slots_.own)) && EIGEN_GPU_TRY(gpuCommDevice(comm_, &ordinal)) &&
           onStreamOf(device(), [&](Context& context) {
             const int own_ordinal = context.device().index();
             return ordinal == own_ordinal ||
                    reportViolation("the communicator of rank " + std::to_string(slots_.own) + " is on GPU " +
                                    std::to_string(ordinal) + ", but the GpuDevice is on GPU " +
                                    std::to_string(own_ordinal));
           });
  }

  bool allocate(std::size_t accumulator_bytes) {
    constexpr std::size_t kAlignment = alignof(ShardHeader);
    slots_.bytes = sizeof(ShardHeader) + (accumulator_bytes + kAlignment - 1) / kAlignment * kAlignment;
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(slots_.bytes, slots_.ranks, &bytes)) bytes = SIZE_MAX;  // which the allocator refuses
    memory_ = allocateStorage(device(), bytes, true);
    if (memory_ != nullptr) slots_.begin = static_cast<char*>(memory_->data());
    return memory_ != nullptr;
  }

  bool writeHeaders(const ShardHeader& own) const {
    return EIGEN_GPU_LAUNCH(device(), forEachIndex, {1, kBlockThreads}, DependentLaunch(),
                            WriteShardHeaders{slots_, own}, Index{slots_.ranks});
  }

  bool gather() const {
    return onStreamOf(device(), [&](Context&) {
      if (!EIGEN_GPU_TRY(gpuAllGather(slots_.begin, slots_.bytes, slots_.own, comm_, device().stream()))) return false;
      OnFailure try_again([&] { return settle(); });  // the slots must not be freed ahead of the exchange
      return try_again.unless(settle());
    });
  }

  DeviceHandle device_;
  std::shared_ptr<Storage> memory_;
  gpuComm_t comm_;
  ShardSlots slots_;
};

}  // namespace Eigen::internal::gpu
