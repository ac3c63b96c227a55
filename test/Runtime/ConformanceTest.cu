// Runs on the emulator and on the real runtime, and expects the same codes of both. Where HIP differs from CUDA, what
// is expected of it comes from its source.
#include <test/support/GpuTest.h>

namespace test {
namespace {

class Conformance : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cudaMalloc(&device, kBytes), cudaSuccess);
    ASSERT_EQ(cudaStreamCreate(&handle), cudaSuccess);
  }
  void TearDown() override {
    cudaGetLastError();
    EXPECT_EQ(cudaStreamDestroy(handle), cudaSuccess);
    EXPECT_EQ(cudaFree(device), cudaSuccess);
  }

  static constexpr std::size_t kBytes = 1024;
  char* device = nullptr;
  char host[2 * kBytes] = {};
  cudaStream_t handle = nullptr;
};

TEST_F(Conformance, FailureStaysInTheLastErrorSlotUntilItIsRead) {
  EXPECT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_STREQ(gpuGetErrorName(static_cast<gpuError_t>(710)),
               EIGEN_GPU_WITH_HIP ? "hipErrorAssert" : "cudaErrorAssert");
}

TEST_F(Conformance, SuccessLeavesTheLastErrorSlotAloneExceptBeforeRocm7) {
  EXPECT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaMemset(device, 0, kBytes), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), kRocm == 5 || kRocm == 6 ? cudaSuccess : cudaErrorInvalidDevice);
}

#if !EIGEN_GPU_WITH_HIP && !defined(EIGEN_GPU_EMULATOR) && CUDART_VERSION >= 13000
TEST_F(Conformance, FaultsOfNewerToolkitsKillTheContext) {
  for (const cudaError_t code :
       {cudaErrorContained, cudaErrorTensorMemoryLeak, cudaErrorMpsClientTerminated, cudaErrorExternalDevice}) {
    EXPECT_TRUE(Eigen::internal::gpu::killsContext(code)) << code;
  }
}
#endif

TEST_F(Conformance, BadCopiesAndFillsAreInvalidValues) {
  EXPECT_EQ(cudaMemcpyAsync(host, nullptr, 4, cudaMemcpyDeviceToHost, handle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(nullptr, host, 4, cudaMemcpyHostToDevice, handle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(host, device, 2 * kBytes, cudaMemcpyDeviceToHost, handle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemsetAsync(device, 0, 2 * kBytes, handle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemsetAsync(host, 0, 4, handle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(nullptr, nullptr, 0, cudaMemcpyDeviceToHost, handle), cudaSuccess);
}

TEST_F(Conformance, AllocationAndFree) {
  void* pointer = host;
  EXPECT_EQ(cudaMalloc(&pointer, 0), cudaSuccess);
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(cudaMalloc(&pointer, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaFree(nullptr), cudaSuccess);
  EXPECT_EQ(cudaFree(kRocm != 0 ? host : device + 256), cudaErrorInvalidValue);  // HIP lets the latter pass
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(device) % 256, 0U);
}

TEST_F(Conformance, PointerAttributesTellTheKindsOfMemory) {
  using Eigen::internal::gpu::MemoryKind;
  const auto about = [](const void* pointer) {
    Eigen::internal::gpu::PointerInfo info;
    EXPECT_EQ(gpuGetPointerInfo(&info, pointer), gpuSuccess);
    return info;
  };
  void* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, kBytes), cudaSuccess);
  EXPECT_EQ(about(device + 5).kind, MemoryKind::Device);
  EXPECT_EQ(about(device + 5).begin, reinterpret_cast<std::uintptr_t>(device));
  EXPECT_EQ(about(device + 5).bytes, kBytes);
  EXPECT_EQ(about(pinned).kind, MemoryKind::Pinned);
  EXPECT_EQ(about(host).kind, MemoryKind::Unknown);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
#if !EIGEN_GPU_WITH_HIP
  cudaPointerAttributes attributes{};
  EXPECT_EQ(cudaPointerGetAttributes(&attributes, device + 5), cudaSuccess);
  EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
  EXPECT_EQ(cudaPointerGetAttributes(&attributes, host), cudaSuccess);
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
#endif
}

TEST_F(Conformance, WaitingOrAllocatingSpoilsACapture) {
  const auto spoiledBy = [&](const auto& call) {
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_EQ(call(), cudaErrorStreamCaptureUnsupported);
    EXPECT_EQ(cudaStreamEndCapture(handle, &graph), cudaErrorStreamCaptureInvalidated);
  };
  void* pointer = nullptr;
  spoiledBy([&] { return cudaStreamSynchronize(handle); });
  spoiledBy([&] { return cudaMalloc(&pointer, 4); });
}

TEST_F(Conformance, DefaultStreamIsOrderedAfterABlockingStream) {
  ASSERT_EQ(cudaMemsetAsync(device, 3, kBytes, handle), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(host, device, kBytes, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(host[kBytes - 1], 3);
  EXPECT_EQ(cudaStreamQuery(handle), cudaSuccess);
}

__global__ void doNothing() {}

#if EIGEN_GPU_WITH_HIP
#define IN_WARP(function, ...) function(__VA_ARGS__)
#else
#define IN_WARP(function, ...) function##_sync(0xffffffffU, __VA_ARGS__)
#endif

__global__ void useTheWarp(int* out) {
  const int lane = static_cast<int>(threadIdx.x) % warpSize;
  const int down = IN_WARP(__shfl_down, lane, 3, 8);
  const int up = IN_WARP(__shfl_up, lane, 2);
  const int flipped = IN_WARP(__shfl_xor, lane, 5);
  const int picked = IN_WARP(__shfl, lane, 1, 4);
  const int low_votes = static_cast<int>(IN_WARP(__ballot, lane % 3 == 0 ? 1 : 0) & 0xff);
  const bool right = down == (lane % 8 < 5 ? lane + 3 : lane) && up == (lane >= 2 ? lane - 2 : lane) &&
                     flipped == (lane ^ 5) && picked == lane / 4 * 4 + 1 && low_votes == 0x49;
  const int count = __syncthreads_count(right ? 1 : 0);
  if (threadIdx.x == 0) atomicAdd(out, count);
}

using ConformanceOfKernels = GpuTest;

TEST_F(ConformanceOfKernels, BadLaunchShapesAreRefused) {
  const auto refused = testing::AnyOf(cudaErrorInvalidValue, cudaErrorInvalidConfiguration);
  LAUNCH_GPU_KERNEL(doNothing, kRocm != 0 ? dim3(1 << 24) : dim3(1, 65536), 256, 0, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  LAUNCH_GPU_KERNEL(doNothing, 1, dim3(32, 32, 2), 0, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  LAUNCH_GPU_KERNEL(doNothing, 1, 1, gpu.sharedMemPerBlock() + 4, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  EXPECT_TRUE(LAUNCH_GPU_KERNEL(doNothing, 1, 1024, gpu.sharedMemPerBlock(), gpu));
}

TEST_F(ConformanceOfKernels, RefusedLaunchSpoilsACaptureOnlyInCuda) {
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal), cudaSuccess);
  LAUNCH_GPU_KERNEL(doNothing, 1, 1, 1 << 20, gpu);
  EXPECT_EQ(takeReport().code(), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamEndCapture(handle, &graph), kRocm != 0 ? cudaSuccess : cudaErrorStreamCaptureInvalidated);
  if (graph != nullptr) cudaGraphDestroy(graph);
  cudaGetLastError();
}

TEST_F(ConformanceOfKernels, ShufflesVotesBarriersAndAtomics) {
  int* count = static_cast<int*>(gpu.allocate(sizeof(int)));
  gpu.memset(count, 0, sizeof(int));
  LAUNCH_GPU_KERNEL(useTheWarp, 3, 128, 0, gpu, count);
  int right = 0;
  gpu.memcpyDeviceToHost(&right, count, sizeof right);
  gpu.synchronize();
  gpu.deallocate(count);
  EXPECT_EQ(right, 3 * 128);
}

}  // namespace
}  // namespace test
