// Runs on the emulator and on the real runtime, and expects the same codes of both.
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
  EXPECT_EQ(cudaMemset(device, 0, kBytes), cudaSuccess);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_STREQ(cudaGetErrorName(static_cast<cudaError_t>(710)), "cudaErrorAssert");
}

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
  EXPECT_EQ(cudaFree(device + 256), cudaErrorInvalidValue);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(device) % 256, 0U);
}

TEST_F(Conformance, PointerAttributesTellTheKindsOfMemory) {
  const auto typeOf = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    EXPECT_EQ(cudaPointerGetAttributes(&attributes, pointer), cudaSuccess);
    return attributes.type;
  };
  void* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, kBytes), cudaSuccess);
  EXPECT_EQ(typeOf(device + 5), cudaMemoryTypeDevice);
  EXPECT_EQ(typeOf(pinned), cudaMemoryTypeHost);
  EXPECT_EQ(typeOf(host), cudaMemoryTypeUnregistered);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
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

__global__ void useTheWarp(int* out) {
  const int lane = static_cast<int>(threadIdx.x) % warpSize;
  const int down = __shfl_down_sync(0xffffffffU, lane, 3, 8);
  const int up = __shfl_up_sync(0xffffffffU, lane, 2);
  const int flipped = __shfl_xor_sync(0xffffffffU, lane, 5);
  const int picked = __shfl_sync(0xffffffffU, lane, 1, 4);
  const int low_votes = static_cast<int>(__ballot_sync(0xffffffffU, lane % 3 == 0 ? 1 : 0) & 0xff);
  const bool right = down == (lane % 8 < 5 ? lane + 3 : lane) && up == (lane >= 2 ? lane - 2 : lane) &&
                     flipped == (lane ^ 5) && picked == lane / 4 * 4 + 1 && low_votes == 0x49;
  const int count = __syncthreads_count(right ? 1 : 0);
  if (threadIdx.x == 0) atomicAdd(out, count);
}

using ConformanceOfKernels = GpuTest;

TEST_F(ConformanceOfKernels, BadLaunchShapesAreRefused) {
  const auto refused = testing::AnyOf(cudaErrorInvalidValue, cudaErrorInvalidConfiguration);
  LAUNCH_GPU_KERNEL(doNothing, dim3(1, 65536), 1, 0, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  LAUNCH_GPU_KERNEL(doNothing, 1, dim3(32, 32, 2), 0, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  LAUNCH_GPU_KERNEL(doNothing, 1, 1, (48 << 10) + 4, gpu);
  EXPECT_THAT(takeReport().code(), refused);
  EXPECT_TRUE(LAUNCH_GPU_KERNEL(doNothing, 1, 1024, 48 << 10, gpu));
}

TEST_F(ConformanceOfKernels, RefusedLaunchSpoilsACapture) {
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal), cudaSuccess);
  LAUNCH_GPU_KERNEL(doNothing, 1, 1, 64 << 10, gpu);
  EXPECT_EQ(takeReport().code(), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamEndCapture(handle, &graph), cudaErrorStreamCaptureInvalidated);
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
