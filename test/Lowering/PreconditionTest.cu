#include <test/support/Tensors.h>

#include <thread>

namespace test {
namespace {

class Contract : public GpuTest {
 protected:
  // One report that holds `words`, with nothing queued and the device in order.
  template <typename Assignment>
  void expectRefused(const Assignment& assignment, const std::string& words) {
    SCOPED_TRACE(words);
    EXPECT_EQ(Graph(gpu, assignment).nodes(), 0U);
    takeReport();
    assignment();
    const GpuError error = takeReport();
    EXPECT_EQ(error.kind(), GpuErrorKind::Contract);
    EXPECT_EQ(error.code(), cudaErrorInvalidValue);
    EXPECT_THAT(error.what(), HasSubstr(words));
    EXPECT_THAT(y.values(), testing::Each(7.f));
    expectDeviceWorks(gpu);
  }

  template <typename Expr>
  void expectRefusedInY(const Expr& expr, const std::string& words) {
    expectRefused([&] { y.device(gpu) = expr; }, words);
  }

  using Vector = Eigen::TensorMap<Host<float, 1>>;
  OnGpu<float, 1> y{gpu, filled(list(3), 7.f)};
  const OnGpu<float, 1> three{gpu, filled(list(3), 1.f)};
  const OnGpu<float, 1> two{gpu, filled(list(2), 1.f)};
  const OnGpu<float, 2> matrix{gpu, filled(list(3, 4), 1.f)};
};

TEST_F(Contract, MismatchedShapesAreBothNamed) {
  expectRefusedInY(three + two, "differ in shape: (3) and (2)");
  expectRefusedInY(two.map(), "assigned to it differ in shape: (3) and (2)");
  expectRefusedInY(matrix.map(), "(3) and (3, 4)");
  expectRefusedInY((three > 0.f).select(three, two), "select differ in shape: (3) and (2)");
  expectRefusedInY(three.eval() + (three + two).eval(), "(3) and (2)");
  expectRefused([&] { y.device(gpu) += two.map(); }, "(3) and (2)");
  expectRefused([&] { matrix.map().device(gpu) = matrix.reshape(list(4, 3)); }, "(3, 4) and (4, 3)");
}

TEST_F(Contract, BadAxesAreNamed) {
  expectRefusedInY(matrix.sum(list(2)), "names axis 2, but the shape is (3, 4)");
  expectRefusedInY(matrix.sum(list(-1)), "names axis -1");
  expectRefusedInY(matrix.reshape(list(3, 2, 2)).sum(list(1, 1)), "names axis 1 twice");
  expectRefusedInY(matrix.argmax(2).cast<float>(), "names axis 2");
  expectRefusedInY(matrix.shuffle(list(0, 0)).chip(0, 1), "shuffle names axis 0 twice");
  expectRefusedInY(Eigen::contrib::gather(three, three.cast<int>(), 1), "gather names axis 1");
}

TEST_F(Contract, BadViewsAreNamed) {
  expectRefusedInY(three.slice(list(1), list(3)), "a slice of shape (3) at (1) does not fit in the shape (3)");
  expectRefusedInY(three.slice(list(-1), list(3)), "does not fit");
  expectRefused([&] { y.slice(list(2), list(2)).device(gpu) = two.map(); }, "does not fit");
  expectRefusedInY(matrix.chip(4, 1), "chip 4 of axis 1 is outside the shape (3, 4)");
  expectRefusedInY(two.reshape(list(3)), "from (2) to (3)");
  expectRefusedInY(three.broadcast(list(-1)), "negative");
  expectRefusedInY(three.broadcast(list(Index{1} << 55)), "too large");
  expectRefusedInY(three.stride(list(0)), "positive steps");
  expectRefusedInY(three.stridedSlice(list(0), list(3), list(0)), "step of zero");
  expectRefusedInY(Vector(y.data(), -3), "negative");
}

TEST_F(Contract, PageableHostMemoryIsNamedByOperand) {
  Host<float, 1> on_host = filled(list(3), 1.f);
  const Vector host_map(on_host.data(), 3);
  expectRefused([&] { y.chip(0, 0).device(gpu) = host_map.sum(); }, "input operand 1, of shape (3)");
  expectRefusedInY(three + host_map, "input operand 2");
  expectRefusedInY(three + on_host, "pageable host memory");
  expectRefused([&] { on_host.device(gpu) = three.map(); }, "the output");
}

TEST_F(Contract, BadPointersAreNamed) {
  expectRefusedInY(Vector(nullptr, 3), "is null");
  expectRefusedInY(Vector(reinterpret_cast<float*>(reinterpret_cast<char*>(matrix.data()) + 2), 3), "not aligned");
  expectRefusedInY(Vector(two.data(), 3), "past the end of its allocation: it needs 12 bytes, and 8 are there");
}

// A thread remembers the pointers that it has seen, and a new thread has seen none.
TEST_F(Contract, AnAddressThatIsAllocatedAgainHasItsNewExtent) {
  namespace ours = Eigen::internal::gpu;
  const auto bytesAt = [](const void* memory) {
    ours::PointerInfo info;
    EXPECT_EQ(ours::gpuGetPointerInfo(&info, memory), cudaSuccess);
    return info.bytes;
  };
  for (const bool pooled : {false, true}) {
    for (const std::size_t bytes : {8192, 1024, 1 << 22, 1 << 21, 3000}) {
      void* memory = pooled ? gpu.allocate_temp(bytes) : gpu.allocate(bytes);
      std::size_t fresh = 0;
      std::thread([&] { fresh = bytesAt(memory); }).join();
      EXPECT_GE(fresh, bytes);
      for (int round = 0; round < 2; ++round) EXPECT_EQ(bytesAt(memory), fresh) << pooled;
      pooled ? gpu.deallocate_temp(memory) : gpu.deallocate(memory);
    }
  }
}

TEST_F(Contract, FreedMemoryIsNamed) {
  auto* memory = static_cast<float*>(gpu.allocate(64 << 20));
  Vector(memory, 3).device(gpu) = y.map();
  gpu.deallocate(memory);
  y.device(gpu) = Vector(memory, 3);
  EXPECT_THAT(takeReport().what(), HasSubstr("may have been freed"));
}

TEST_F(Contract, PinnedManagedAndPooledMemoryAreAccepted) {
  float* pinned = nullptr;
  float* managed = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, 12), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, 12), cudaSuccess);
  auto* pooled = static_cast<float*>(gpu.allocate_temp(12));
  Vector(pooled, 3).device(gpu) = y + three;
  Vector(managed, 3).device(gpu) = Vector(pooled, 3) + three;
  Vector(pinned, 3).device(gpu) = Vector(managed, 3) + three;
  gpu.deallocate_temp(pooled);
  gpu.synchronize();
  EXPECT_EQ(pinned[2], 10);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
}

#if defined(__CUDACC__)
#define DRIVER(function) driverFunction<decltype(function)>(#function)

template <typename Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
  EXPECT_EQ(cudaGetDriverEntryPointByVersion(name, &function, 12000, 0), cudaSuccess);
  return reinterpret_cast<Function*>(function);
}

// As the growing allocators of frameworks make it.
TEST_F(Contract, VirtualMemoryInSeveralPiecesIsOneAllocation) {
  constexpr std::size_t kPiece = 2 << 20;
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr begin = 0;
  ASSERT_EQ(DRIVER(cuMemAddressReserve)(&begin, 3 * kPiece, 0, 0, 0), CUDA_SUCCESS);
  for (const std::size_t piece : {0, 1, 2}) {
    CUmemGenericAllocationHandle memory{};
    ASSERT_EQ(DRIVER(cuMemCreate)(&memory, kPiece, &kind, 0), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuMemMap)(begin + piece * kPiece, kPiece, 0, memory, 0), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuMemRelease)(memory), CUDA_SUCCESS);
  }
  ASSERT_EQ(DRIVER(cuMemSetAccess)(begin, 3 * kPiece, &access, 1), CUDA_SUCCESS);

  Vector all(reinterpret_cast<float*>(begin), 3 * kPiece / sizeof(float));
  all.device(gpu) = all.constant(1);
  EXPECT_EQ(scalarOf(gpu, all.sum()), static_cast<float>(all.size()));
  expectRefusedInY(Vector(all.data() + 1, Index{1} << 36).slice(list(0), list(3)), "runs past the end");
  EXPECT_EQ(DRIVER(cuMemUnmap)(begin, 3 * kPiece), CUDA_SUCCESS);
  EXPECT_EQ(DRIVER(cuMemAddressFree)(begin, 3 * kPiece), CUDA_SUCCESS);
}
#undef DRIVER
#endif

TEST_F(Contract, TensorThatOnlyLendsItsShapeIsNotChecked) {
  y.device(gpu) = Vector(nullptr, 3).constant(2.f);
  EXPECT_THAT(y.values(), testing::Each(2.f));
}

TEST_F(Contract, MemoryOfAnotherGpuIsNamed) {
  int gpus = 0;
  ASSERT_EQ(cudaGetDeviceCount(&gpus), cudaSuccess);
  if (gpus < 2) GTEST_SKIP() << "there is one GPU";
  const Eigen::GpuStreamDevice second_stream(1);
  const Eigen::GpuDevice second(&second_stream);
  const OnGpu there(second, filled(list(3), 1.f));
  expectRefusedInY(three + there, "is on GPU 1, but the assignment runs on GPU 0");
  expectDeviceWorks(second);
  int current = -1;
  EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, 0);
}

}  // namespace
}  // namespace test
