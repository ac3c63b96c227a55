#include <test/support/Tensors.h>

#include <thread>

namespace test {
namespace {

using Device = GpuTest;
using testing::Each;
using testing::ElementsAre;

TEST_F(Device, GivesTheGpusProperties) {
  gpuDeviceProp_t ordinal{};
  ASSERT_EQ(gpuGetDeviceProperties(&ordinal, 0), gpuSuccess);
  EXPECT_EQ(gpu.getNumGpuMultiProcessors(), ordinal.multiProcessorCount);
  EXPECT_EQ(gpu.maxGpuThreadsPerBlock(), ordinal.maxThreadsPerBlock);
  EXPECT_EQ(gpu.maxGpuThreadsPerMultiProcessor(), ordinal.maxThreadsPerMultiProcessor);
  EXPECT_EQ(gpu.sharedMemPerBlock(), static_cast<int>(ordinal.sharedMemPerBlock));
  EXPECT_EQ(gpu.majorDeviceVersion(), ordinal.major);
  EXPECT_EQ(gpu.minorDeviceVersion(), ordinal.minor);
  EXPECT_EQ(gpu.warpSize(), ordinal.warpSize);
#if EIGEN_GPU_WITH_HIP
  EXPECT_EQ(gpu.sharedMemPerBlockOptin(), gpu.sharedMemPerBlock());
  EXPECT_EQ(gpu.memoryPoolsSupported(), HIP_VERSION_MAJOR >= 6);
#else
  EXPECT_EQ(gpu.sharedMemPerBlockOptin(), static_cast<int>(ordinal.sharedMemPerBlockOptin));
  EXPECT_EQ(gpu.memoryPoolsSupported(), ordinal.memoryPoolsSupported != 0);
#endif
}

TEST_F(Device, FillsCopiesAndSets) {
  OnGpu<float, 1> a(gpu, list(3));
  OnGpu<float, 1> b(gpu, list(3));
  gpu.fill(a.data(), a.data() + 3, 1.25f);
  gpu.memcpy(b.data(), a.data(), 3 * sizeof(float));
  gpu.memset(b.data() + 1, 0, sizeof(float));
  gpu.fill(a.data(), a.data() + 1, 0.f);
  EXPECT_THAT(a.values(), ElementsAre(0, 1.25, 1.25));
  EXPECT_THAT(b.values(), ElementsAre(1.25, 0, 1.25));
  EXPECT_TRUE(gpu.ok());
}

TEST_F(Device, FillStopsAtItsEnd) {
  for (const std::size_t count : {0, 1, 2, 7, 8, 1001}) {
    OnGpu x(gpu, filled(list(count + 1), 2.0));
    gpu.fill(x.data(), x.data() + count, 0.1);
    std::vector<double> expected(count, 0.1);
    expected.push_back(2);
    EXPECT_EQ(x.values(), expected);
  }
}

TEST_F(Device, RegisteredHostMemoryIsAnOperand) {
  alignas(4096) static float page[1024] = {1, 2, 3};
  void* on_gpu = nullptr;
  ASSERT_EQ(cudaHostRegister(page, sizeof page, cudaHostRegisterMapped), cudaSuccess);
  ASSERT_EQ(cudaHostGetDevicePointer(&on_gpu, page, 0), cudaSuccess);
  EXPECT_EQ(scalarOf(gpu, Eigen::TensorMap<Host<float, 1>>(static_cast<float*>(on_gpu), 3).sum()), 6);
  EXPECT_EQ(cudaHostUnregister(page), cudaSuccess);
}

TEST_F(Device, SemaphoreStartsAtZeroBehindTheScratchpad) {
  unsigned value = 1;
  gpu.memcpyDeviceToHost(&value, gpu.semaphore(), sizeof value);
  gpu.synchronize();
  EXPECT_EQ(value, 0U);
  EXPECT_EQ(static_cast<void*>(gpu.semaphore()), static_cast<char*>(gpu.scratchpad()) + Eigen::kGpuScratchSize);
}

class CountingStream : public Eigen::GpuStreamDevice {
 public:
  using GpuStreamDevice::GpuStreamDevice;
  const cudaStream_t& stream() const override { return ++queries, GpuStreamDevice::stream(); }
  const gpuDeviceProp_t& deviceProperties() const override { return ++queries, GpuStreamDevice::deviceProperties(); }
  void* allocate(std::size_t bytes) const override { return ++allocated, GpuStreamDevice::allocate(bytes); }
  void deallocate(void* buffer) const override { ++freed, GpuStreamDevice::deallocate(buffer); }
  mutable int queries = 0;
  mutable int allocated = 0;
  mutable int freed = 0;
};

TEST_F(Device, ConstructorAsksItsStreamNothing) {
  const CountingStream counting(&handle);
  EXPECT_EQ(Eigen::GpuDevice(&counting, 5).maxBlocks(), 5);
  EXPECT_EQ(counting.queries + counting.allocated, 0);
}

TEST_F(Device, TemporariesComeFromTheUsersAllocator) {
  const CountingStream counting(&handle);
  const OnGpu x(gpu, vectorOf<float>({1, 2}));
  x.map().device(Eigen::GpuDevice(&counting)) = (x + x).eval() + x;
  EXPECT_EQ(counting.allocated, 1);
  EXPECT_EQ(counting.freed, 1);
  EXPECT_THAT(x.values(), ElementsAre(3, 6));
}

TEST_F(Device, LimitOnBlocksChangesNoResult) {
  const OnGpu x(gpu, generate<float>(list(20, 9001), [](Index i) { return std::sin(static_cast<float>(i)); }));
  const Eigen::GpuDevice narrow(&stream, 3);
  EXPECT_TRUE(same(evaluate(narrow, x + x, list(20, 9001)), evaluate(gpu, x + x, list(20, 9001))));
  EXPECT_TRUE(same(evaluate(narrow, x.sum(list(0)), list(9001)), evaluate(gpu, x.sum(list(0)), list(9001))));
  for (const Index rows : {1, 4, 20, 9001}) {
    const auto sums = x.reshape(list(rows, x.size() / rows));
    EXPECT_TRUE(same(evaluate(narrow, sums.sum(list(1)), list(rows)), evaluate(gpu, sums.sum(list(1)), list(rows))));
  }
}

TEST_F(Device, CapturedSumReadsItsInputAtEachReplay) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  OnGpu<float, 0> sum(gpu, list());
  const Graph graph(gpu, [&] { sum.device(gpu) = x.sum(); });
  graph.replay();
  EXPECT_EQ(sum.download()(), 6);
  const float next[] = {4, 5, 6};
  gpu.memcpyHostToDevice(x.data(), next, sizeof next);
  graph.replay();
  EXPECT_EQ(sum.download()(), 15);
}

TEST_F(Device, AssignmentWithTemporariesCanBeCaptured) {
  if (kRocm == 5) GTEST_SKIP() << "ROCm 5 has no pools";
  const OnGpu x(gpu, filled(list(200000), 1.f));
  const Graph graph(gpu, [&] { x.map().device(gpu) = x + x.mean().reshape(list(1)).broadcast(list(200000)); });
  graph.replay();
  graph.replay();
  EXPECT_THAT(x.values(), Each(4.f));
}

TEST_F(Device, MemoryAllocatedInsideACaptureCanBeUsedThere) {
  if (kRocm == 5) GTEST_SKIP() << "ROCm 5 has no pools";
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  const Graph graph(gpu, [&] {
    float* memory = nullptr;
    ASSERT_EQ(cudaMallocAsync(&memory, 3 * sizeof(float), handle), cudaSuccess);
    Eigen::TensorMap<Host<float, 1>> doubled(memory, 3);
    doubled.device(gpu) = x + x;
    x.map().device(gpu) = doubled + x;
    ASSERT_EQ(cudaFreeAsync(memory, handle), cudaSuccess);
  });
  graph.replay();
  EXPECT_THAT(x.values(), ElementsAre(3, 6, 9));
}

// Such a thread has no context yet, and the runtime answers some questions differently there.
TEST_F(Device, ADeviceMadeOnANewThreadSeesNoReset) {
  expectDeviceWorks(gpu);
  const auto& resets = contextOf(gpu).generation;
  const int before = resets;
  std::thread([] { const Eigen::GpuStreamDevice first_call_of_this_thread; }).join();
  EXPECT_EQ(resets, before);
}

TEST_F(Device, EightThreadsShareOneDevice) {
  std::vector<std::thread> threads;
  for (int t = 1; t <= 8; ++t) {
    threads.emplace_back([this, t] {
      const OnGpu x(gpu, filled(list(50000 + t), static_cast<float>(t)));
      for (int round = 0; round < 4; ++round) EXPECT_EQ(scalarOf(gpu, x.sum()), static_cast<float>(t * (50000 + t)));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

__global__ void storeOrSkip(int* out, int value = 4) {
  if (out != nullptr) *out = value;
}

// It is only captured, so its size costs nothing.
TEST_F(Device, LargestGridOfAnAssignmentIsOneThatTheRuntimeTakes) {
  namespace ours = Eigen::internal::gpu;
  const unsigned blocks = ours::Queue(gpu, contextOf(gpu), stream.deviceProperties()).blocksFor(Index{1} << 40);
  EXPECT_GE(blocks, (1U << 24) - 1);
  const Graph graph(gpu, [&] { LAUNCH_GPU_KERNEL(storeOrSkip, blocks, ours::kBlockThreads, 0, gpu, nullptr); });
  EXPECT_EQ(graph.nodes(), 1U);
}

template <typename T>
__global__ void storeSum(T* out, long a) {
  *out = static_cast<T>(a + 1);
}

template <typename A, typename B>
__global__ void storeSizes(int* out) {
  *out = sizeof(A) + sizeof(B);
}

__global__ void reverseThroughShared(int* data) {
  int* shared = Eigen::gpuDynamicSharedMemory<int>();
  shared[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];
}

TEST_F(Device, LaunchTakesWhatADirectCallTakes) {
  OnGpu<int, 1> out(gpu, list(4));
  int evaluated = 0;
  LAUNCH_GPU_KERNEL(storeOrSkip, 1, 1, 0, gpu, NULL, 1);  // NOLINT(modernize-use-nullptr): users write this
  LAUNCH_GPU_KERNEL(storeOrSkip, dim3(1, 1), 1, 0, gpu, out.data());
  LAUNCH_GPU_KERNEL(storeOrSkip, 1, 1, 0, gpu, out.data() + 1, ++evaluated);
  LAUNCH_GPU_KERNEL(storeSum, 1, 1, 0, gpu, out.data() + 2, 2);
  LAUNCH_GPU_KERNEL((storeSizes<char, double>), 1, 1, 0, gpu, out.data() + 3);
  LAUNCH_GPU_KERNEL(reverseThroughShared, 1, 4, 4 * sizeof(int), gpu, out.data());
  EXPECT_THAT(out.values(), ElementsAre(9, 3, 1, 4));
  EXPECT_EQ(evaluated, 1);
}

}  // namespace
}  // namespace test
