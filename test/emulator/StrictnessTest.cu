// What the emulator catches that hardware lets pass.
#include <test/support/Tensors.h>

#include <numeric>

namespace test {
namespace {

using Emulator = GpuTest;

__global__ void appendBlockIndex(unsigned* count, unsigned* order) { order[atomicAdd(count, 1)] = blockIdx.x; }

TEST_F(Emulator, WorkStaysQueuedUntilItsOwnStreamIsWaitedFor) {
  const OwnStream other;
  const OnGpu x(gpu, vectorOf<int>({5}));
  int copy = 0;
  gpu.memcpyDeviceToHost(&copy, x.data(), sizeof copy);
  other.gpu.synchronize();
  EXPECT_EQ(cudaStreamQuery(handle), cudaErrorNotReady);
  EXPECT_EQ(copy, 0);
  gpu.synchronize();
  EXPECT_EQ(copy, 5);
}

TEST_F(Emulator, AssignmentNeverWaits) {
  OnGpu x(gpu, filled(list(100000), 1.f));
  int copy = 0;
  gpu.memcpyDeviceToHost(&copy, x.data(), sizeof copy);
  x.device(gpu) = x.reverse(Eigen::array<bool, 1>{true}) + x.sum().reshape(list(1)).broadcast(list(100000));
  EXPECT_EQ(copy, 0);
  gpu.synchronize();
}

TEST_F(Emulator, SeedShufflesTheBlocks) {
  const auto orderFor = [&](std::uint64_t seed) {
    Eigen::emulator::shuffleBlocks(seed);
    OnGpu count(gpu, vectorOf<unsigned>({0}));
    OnGpu<unsigned, 1> order(gpu, list(60));
    LAUNCH_GPU_KERNEL(appendBlockIndex, 60, 1, 0, gpu, count.data(), order.data());
    return order.values();
  };
  std::vector<unsigned> ascending(60);
  std::iota(ascending.begin(), ascending.end(), 0);
  EXPECT_NE(orderFor(1), ascending);
  EXPECT_EQ(orderFor(1), orderFor(1));
  EXPECT_THAT(orderFor(2), testing::UnorderedElementsAreArray(ascending));
  EXPECT_EQ(orderFor(0), ascending);
}

__global__ void copyFreshShared(float* out) { *out = *Eigen::gpuDynamicSharedMemory<float>(); }

TEST_F(Emulator, FreshMemoryIsPoisoned) {
  auto* fresh = static_cast<float*>(gpu.allocate(sizeof(float)));
  EXPECT_TRUE(std::isnan(scalarOf(gpu, Eigen::TensorMap<Host<float, 1>>(fresh, 1).sum())));
  gpu.deallocate(fresh);
  OnGpu out(gpu, vectorOf<float>({0}));
  LAUNCH_GPU_KERNEL(copyFreshShared, 1, 1, sizeof(float), gpu, out.data());
  EXPECT_TRUE(std::isnan(out.values()[0]));
}

TEST_F(Emulator, WarpHasTheWidthThatWasAskedFor) {
  const char* asked = std::getenv("EIGEN_GPU_EMULATOR_WARP_SIZE");
  EXPECT_EQ(std::to_string(gpu.warpSize()), asked != nullptr ? asked : kRocm != 0 ? "64" : "32");
}

class EmulatorDeathTest : public GpuTest {
 protected:
  EmulatorDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  void runToFault(void (*kernel)(char*)) {
    Eigen::setGpuErrorHandler(nullptr);
    LAUNCH_GPU_KERNEL(kernel, 1, 64, 0, gpu, static_cast<char*>(gpu.allocate(64)));
    gpu.synchronize();
  }
};

__global__ void leaveBeforeABarrier(char* /*memory*/) {
  if (threadIdx.x != 3) __syncthreads();
}

__global__ void waitAtTwoBarriers(char* memory) {
  if (threadIdx.x < 32) {
    __syncthreads();
  } else {
    *memory = 0;
    __syncthreads();
  }
}

__global__ void leaveBeforeAShuffle(char* memory) {
  if (threadIdx.x != 3) *memory = static_cast<char>(__shfl_down_sync(0xffffffffU, 1, 1));
}

__global__ void loadMisaligned(char* memory) { Eigen::internal::gpu::loadAligned<uint4>(memory + 4); }

TEST_F(EmulatorDeathTest, DivergenceIsAnError) {
  EXPECT_DEATH(runToFault(leaveBeforeABarrier), "divergent barrier.*killed the GPU context");
  EXPECT_DEATH(runToFault(waitAtTwoBarriers), "different barriers");
  EXPECT_DEATH(runToFault(leaveBeforeAShuffle), "divergent barrier or shuffle");
}

TEST_F(EmulatorDeathTest, MisalignedWideLoadIsAnError) {
  EXPECT_DEATH(runToFault(loadMisaligned),
               kRocm != 0 ? "misaligned.*hipErrorIllegalAddress" : "cudaErrorMisalignedAddress");
}

TEST_F(EmulatorDeathTest, HostAccessToDeviceMemoryIsAnError) {
  OnGpu x(gpu, vectorOf<int>({5}));
  EXPECT_DEATH(*static_cast<volatile int*>(x.data()) = 1, "the host accessed device memory");
}

}  // namespace
}  // namespace test
