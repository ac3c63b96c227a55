// HIP's codes. A test compares the numbers with those of its header.
#pragma once

// X(name, value, description)
#define EIGEN_GPU_HIP_ERRORS(X)                                                                       \
  X(hipSuccess, 0, "no error")                                                                        \
  X(hipErrorInvalidValue, 1, "invalid argument")                                                      \
  X(hipErrorOutOfMemory, 2, "out of memory")                                                          \
  X(hipErrorNotInitialized, 3, "the runtime could not start")                                         \
  X(hipErrorDeinitialized, 4, "the runtime is shutting down")                                         \
  X(hipErrorInvalidConfiguration, 9, "invalid launch configuration")                                  \
  X(hipErrorInvalidSymbol, 13, "invalid device symbol")                                               \
  X(hipErrorInvalidDevicePointer, 17, "invalid device pointer")                                       \
  X(hipErrorInvalidMemcpyDirection, 21, "invalid direction of copy")                                  \
  X(hipErrorInsufficientDriver, 35, "the driver is older than the runtime")                           \
  X(hipErrorInvalidDeviceFunction, 98, "invalid device function")                                     \
  X(hipErrorNoDevice, 100, "no device")                                                               \
  X(hipErrorInvalidDevice, 101, "invalid device ordinal")                                             \
  X(hipErrorInvalidImage, 200, "invalid kernel image")                                                \
  X(hipErrorNoBinaryForGpu, 209, "no kernel image for the device")                                    \
  X(hipErrorECCNotCorrectable, 214, "uncorrectable memory error")                                     \
  X(hipErrorInvalidKernelFile, 218, "invalid kernel file")                                            \
  X(hipErrorSharedObjectInitFailed, 303, "a code object could not be loaded")                         \
  X(hipErrorInvalidHandle, 400, "invalid resource handle")                                            \
  X(hipErrorIllegalState, 401, "the operation is not allowed in this state")                          \
  X(hipErrorNotFound, 500, "not found")                                                               \
  X(hipErrorNotReady, 600, "device not ready")                                                        \
  X(hipErrorIllegalAddress, 700, "illegal memory access")                                             \
  X(hipErrorLaunchOutOfResources, 701, "too many resources requested for the launch")                 \
  X(hipErrorLaunchTimeOut, 702, "the launch timed out")                                               \
  X(hipErrorAssert, 710, "device assertion")                                                          \
  X(hipErrorHostMemoryAlreadyRegistered, 712, "the host memory is already registered")                \
  X(hipErrorHostMemoryNotRegistered, 713, "the host memory is not registered")                        \
  X(hipErrorLaunchFailure, 719, "launch failure")                                                     \
  X(hipErrorNotSupported, 801, "operation not supported")                                             \
  X(hipErrorStreamCaptureUnsupported, 900, "the operation is not allowed while a stream is captured") \
  X(hipErrorStreamCaptureInvalidated, 901, "the capture ended with an earlier error")                 \
  X(hipErrorStreamCaptureImplicit, 906, "the default stream would depend on a captured one")          \
  X(hipErrorUnknown, 999, "unknown error")

namespace Eigen::internal::emulator {

struct HipText {
  const char* name;
  const char* words;
};

inline HipText hipTextOf(int code) {
  switch (code) {
#define EIGEN_GPU_HIP_CASE(name, value, description) \
  case (value):                                      \
    return {#name, description};
    EIGEN_GPU_HIP_ERRORS(EIGEN_GPU_HIP_CASE)
#undef EIGEN_GPU_HIP_CASE
    default:
      return {"hipErrorUnknown", "unrecognized error code"};
  }
}

}  // namespace Eigen::internal::emulator
