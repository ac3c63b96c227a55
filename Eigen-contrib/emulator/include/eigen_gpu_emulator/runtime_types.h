// The types and constants of the CUDA runtime, with the real runtime's values.
#pragma once

#include <cstddef>

#define CUDART_VERSION 13000

// X(name, value, description)
#define EIGEN_GPU_EMULATOR_ERRORS(X)                                                                   \
  X(cudaSuccess, 0, "no error")                                                                        \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                                      \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                                     \
  X(cudaErrorInitializationError, 3, "the runtime could not start")                                    \
  X(cudaErrorCudartUnloading, 4, "the runtime is shutting down")                                       \
  X(cudaErrorInvalidConfiguration, 9, "invalid launch configuration")                                  \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                               \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                                       \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid direction of copy")                                  \
  X(cudaErrorInsufficientDriver, 35, "the driver is older than the runtime")                           \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                                     \
  X(cudaErrorNoDevice, 100, "no device")                                                               \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                             \
  X(cudaErrorInvalidKernelImage, 200, "invalid kernel image")                                          \
  X(cudaErrorNoKernelImageForDevice, 209, "no kernel image for the device")                            \
  X(cudaErrorECCUncorrectable, 214, "uncorrectable memory error")                                      \
  X(cudaErrorUnsupportedPtxVersion, 222, "unsupported PTX version")                                    \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                                    \
  X(cudaErrorIllegalState, 401, "the operation is not allowed in this state")                          \
  X(cudaErrorSymbolNotFound, 500, "symbol not found")                                                  \
  X(cudaErrorNotReady, 600, "device not ready")                                                        \
  X(cudaErrorIllegalAddress, 700, "illegal memory access")                                             \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for the launch")                 \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                               \
  X(cudaErrorAssert, 710, "device assertion")                                                          \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the host memory is already registered")                \
  X(cudaErrorHostMemoryNotRegistered, 713, "the host memory is not registered")                        \
  X(cudaErrorHardwareStackError, 714, "hardware stack error")                                          \
  X(cudaErrorIllegalInstruction, 715, "illegal instruction")                                           \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                                             \
  X(cudaErrorInvalidAddressSpace, 717, "invalid address space")                                        \
  X(cudaErrorInvalidPc, 718, "invalid program counter")                                                \
  X(cudaErrorLaunchFailure, 719, "launch failure")                                                     \
  X(cudaErrorNotSupported, 801, "operation not supported")                                             \
  X(cudaErrorStreamCaptureUnsupported, 900, "the operation is not allowed while a stream is captured") \
  X(cudaErrorStreamCaptureInvalidated, 901, "the capture ended with an earlier error")                 \
  X(cudaErrorStreamCaptureImplicit, 906, "the default stream would depend on a captured one")          \
  X(cudaErrorUnknown, 999, "unknown error")

#define EIGEN_GPU_EMULATOR_ENUMERATOR(name, value, description) name = (value),
enum cudaError : int { EIGEN_GPU_EMULATOR_ERRORS(EIGEN_GPU_EMULATOR_ENUMERATOR) };
#undef EIGEN_GPU_EMULATOR_ENUMERATOR

using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;
using cudaGraphNode_t = struct CUgraphNode_st*;
using cudaMemPool_t = struct CUmemPoolHandle_st*;
using cudaHostFn_t = void (*)(void*);

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy (reinterpret_cast<cudaStream_t>(1))
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaEnableDefault 0
#define cudaEnableLegacyStream 1

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
};
enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
enum cudaDriverEntryPointQueryResult { cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound };
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrMemoryClockRate = 36,
  cudaDevAttrGlobalMemoryBusWidth = 37,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
  cudaDevAttrMemoryPoolsSupported = 115
};

struct cudaMemLocation {
  cudaMemLocationType type;
  int id;
};

struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  cudaMemLocation location;
};

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

struct cudaFuncAttributes {
  int maxThreadsPerBlock;
  int maxDynamicSharedSizeBytes;
  int ptxVersion;
};

struct cudaDeviceProp {
  char name[256];
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  std::size_t sharedMemPerBlockOptin;
  std::size_t sharedMemPerMultiprocessor;
  int regsPerBlock;
  int warpSize;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int major;
  int minor;
  int multiProcessorCount;
  int maxThreadsPerMultiProcessor;
  int l2CacheSize;
  int integrated;
  int canMapHostMemory;
  int unifiedAddressing;
  int managedMemory;
  int pageableMemoryAccess;
  int pageableMemoryAccessUsesHostPageTables;
  int memoryPoolsSupported;
  int hostRegisterSupported;
};

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
  unsigned x, y, z;
};
