// A wait for a stream that a dead rank cannot make endless.
#pragma once

#include "../Containers/DeviceHandle.h"
#include "../Runtime/Vendor/Collectives.h"

namespace Eigen {
namespace internal::gpu {

inline bool requireCommunicator(gpuComm_t comm) {
  return comm != nullptr || reportViolation("the communicator is null");
}

}  // namespace internal::gpu

namespace contrib {

/// As device.synchronize(), but it gives up once the communicator has an error. Returns false if anything was reported.
/// @ingroup nccl
inline bool synchronize(const GpuDevice& device, internal::gpu::gpuComm_t comm,
                        internal::gpu::Caller caller = internal::gpu::Caller()) {
  const internal::gpu::InStatement statement(caller);
  using namespace internal::gpu;
  const auto wait = [&](Context&) {
    // The communicator is asked first, for work that is still on its way to the stream, and last.
    for (bool busy = true; EIGEN_GPU_TRY(gpuCommSettle(comm)); std::this_thread::yield()) {
      if (!busy) return true;
      const Tolerate running(meansNotReady);
      const Outcome query = EIGEN_GPU_TRY(gpuStreamQuery(device.stream()));
      busy = meansNotReady(query.status);
      if (!query && !busy) break;
    }
    return false;
  };
  return requireCommunicator(comm) && onStreamOf(device, wait) &&
         bindingOf(interfaceOf(device))->reportAssertionsAfter(device.stream());
}

}  // namespace contrib
}  // namespace Eigen
