// The part of HIP's runtime that the emulator implements. A program that includes this anywhere gets HIP's behaviour.
#pragma once

#include "../cuda_runtime_api.h"
#include "../eigen_gpu_emulator/typed_calls.h"
#include "hip_version.h"
// After both.
#include "../eigen_gpu_emulator/hip_names.h"

#pragma GCC visibility push(default)

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
hipError_t hipMemGetAddressRange(hipDeviceptr_t* begin, std::size_t* bytes, hipDeviceptr_t pointer);

namespace Eigen::internal::emulator {

bool behaveAsRocm(int major);

// Initialised ahead of any static device that is defined after this header.
inline const bool behaves_as_rocm = behaveAsRocm(HIP_VERSION_MAJOR);

}  // namespace Eigen::internal::emulator

#pragma GCC visibility pop
