// The calls that HIP answers in its own way.
#include <hip/hip_version.h>

#include <cstdio>
#include <cstdlib>

#include "Runtime.h"
// Not hip_runtime_api.h, which would make every program a HIP one.
#include <eigen_gpu_emulator/hip_names.h>

using namespace Eigen::internal::emulator;

#pragma GCC visibility push(default)

namespace Eigen::internal::emulator {

bool behaveAsRocm(int major) {
  if (Runtime::exists() && emulatedRocm() != major) {
    std::fprintf(stderr,
                 "Eigen GPU emulator: parts of this program use different runtimes; define EIGEN_USE_HIP for all\n");
    std::_Exit(EXIT_FAILURE);
  }
  emulatedRocm() = major;
  return true;
}

}  // namespace Eigen::internal::emulator

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = cudaGetDeviceProperties(properties, device);
  if (status == hipSuccess) std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "emulated");
  return status;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    constexpr int kNoDevice = -2;
    if (attributes == nullptr || (pointer == nullptr && emulatedRocm() < 7)) return hipErrorInvalidValue;
    *attributes = {hipMemoryTypeUnregistered, kNoDevice, nullptr, nullptr, 0};
    const Allocation* found = runtime.memory.find(pointer);
    if (found == nullptr) return emulatedRocm() >= 6 ? hipSuccess : hipErrorInvalidValue;
    void* address = const_cast<void*>(pointer);
    *attributes = {found->type, found->device, address, found->type == hipMemoryTypeDevice ? nullptr : address,
                   found->type == hipMemoryTypeManaged ? 1 : 0};
    return hipSuccess;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* begin, std::size_t* bytes, hipDeviceptr_t pointer) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (begin == nullptr || bytes == nullptr) return hipErrorInvalidValue;
    const Allocation* found = runtime.memory.find(pointer);
    if (found == nullptr) return hipErrorNotFound;
    *begin = found->isUsersOwn() ? nullptr : found->begin;
    *bytes = found->bytes;
    return hipSuccess;
  });
}

#pragma GCC visibility pop
