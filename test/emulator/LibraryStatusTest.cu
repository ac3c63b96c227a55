// What the vendors' libraries are asked, and what becomes of their statuses. This program stands in for them.
#include <test/support/Operations.h>

namespace {
using namespace test;

int product_status = 0, workspace_status = 0, plan_status = 0;
int products_asked = 0, plans_asked = 0;

// A batch of matrices that are stored by columns, or the transposes of such.
struct Columns {
  // Element (matrix, i, j), of so many after any transposition. BLAS refuses columns that overlap.
  Host<float, 3> fetch(std::int64_t batch, std::int64_t rows, std::int64_t columns) const {
    const bool transposed = operation != Eigen::internal::gpu::kBlasAsStored;
    EXPECT_GE(leading, transposed ? columns : rows);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 16, 0U);
    const auto offsetOf = [&](Index matrix, Index i, Index j) {
      return matrix * stride + (transposed ? j + i * leading : i + j * leading);
    };
    std::vector<float> span(offsetOf(batch - 1, rows - 1, columns - 1) + 1);
    EXPECT_EQ(cudaMemcpy(span.data(), data, span.size() * sizeof(float), cudaMemcpyDeviceToHost), cudaSuccess);
    return generate<float>(list(batch, rows, columns), [&](Index i) {
      return span[offsetOf(i / columns / rows, i / columns % rows, i % columns)];
    });
  }

  const float* data;
  int operation;
  std::int64_t leading, stride;
};

// Of floats, by the definition in cuBLAS's manual.
int multiplyBatch(std::int64_t m, std::int64_t n, std::int64_t k, Columns a, Columns b, float* c, std::int64_t ldc,
                  std::int64_t c_stride, std::int64_t batch) {
  ++products_asked;
  if (product_status != 0) return product_status;
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  const auto left = a.fetch(batch, m, k), right = b.fetch(batch, k, n);
  for (Index column = 0; column < batch * n; ++column) {
    const Index matrix = column / n, j = column % n;
    std::vector<float> sums(m);
    for (Index term = 0; term < m * k; ++term)
      sums[term / k] += left.data()[matrix * m * k + term] * right.data()[(matrix * k + term % k) * n + j];
    EXPECT_EQ(cudaMemcpy(c + matrix * c_stride + j * ldc, sums.data(), m * sizeof(float), cudaMemcpyHostToDevice),
              cudaSuccess);
  }
  return 0;
}
}  // namespace

#define PRODUCT_STAND_INS(single, batched)                                                                         \
  extern "C" int single(void*, int on_a, int on_b, std::int64_t m, std::int64_t n, std::int64_t k, const void*,    \
                        const float* a, int, std::int64_t lda, const float* b, int, std::int64_t ldb, const void*, \
                        float* c, int, std::int64_t ldc) {                                                         \
    return multiplyBatch(m, n, k, {a, on_a, lda, 0}, {b, on_b, ldb, 0}, c, ldc, 0, 1);                             \
  }                                                                                                                \
  extern "C" int batched(void*, int on_a, int on_b, std::int64_t m, std::int64_t n, std::int64_t k, const void*,   \
                         const float* a, int, std::int64_t lda, long long a_stride, const float* b, int,           \
                         std::int64_t ldb, long long b_stride, const void*, float* c, int, std::int64_t ldc,       \
                         long long c_stride, std::int64_t batch) {                                                 \
    return multiplyBatch(m, n, k, {a, on_a, lda, a_stride}, {b, on_b, ldb, b_stride}, c, ldc, c_stride, batch);    \
  }

// The caller cleans up after a call, so these need not take their arguments.
#define STAND_IN(name, status) \
  extern "C" int name() { return (status); }

STAND_IN(eigen_gpu_has_library_stand_ins, 0)
#if EIGEN_GPU_WITH_HIP
extern "C" int hipblasCreate(void** handle) { return *handle = &product_status, 0; }
STAND_IN(hipblasSetAtomicsMode, 0)
STAND_IN(hipblasSetStream, 0)
STAND_IN(rocblas_set_workspace, workspace_status)
PRODUCT_STAND_INS(hipblasGemmEx_v2_64, hipblasGemmStridedBatchedEx_v2_64)
#define FFT_STAND_IN(name, status) STAND_IN(hipfft##name, status)
#else
extern "C" int cublasCreate_v2(void** handle) { return *handle = &product_status, 0; }
STAND_IN(cublasSetMathMode, 0)
STAND_IN(cublasSetStream_v2, 0)
STAND_IN(cublasSetWorkspace_v2, workspace_status)
PRODUCT_STAND_INS(cublasGemmEx_64, cublasGemmStridedBatchedEx_64)
#define FFT_STAND_IN(name, status) STAND_IN(cufft##name, status)
#endif
FFT_STAND_IN(Create, 0)
FFT_STAND_IN(Destroy, 0)
FFT_STAND_IN(SetAutoAllocation, 0)
FFT_STAND_IN(MakePlanMany64, (++plans_asked, plan_status))
FFT_STAND_IN(SetStream, 0)
FFT_STAND_IN(SetWorkArea, 0)
FFT_STAND_IN(ExecC2C, 0)
FFT_STAND_IN(ExecZ2Z, 0)

namespace test {
namespace {

class LibraryStatus : public GpuTest {
 protected:
  LibraryStatus() { product_status = workspace_status = plan_status = products_asked = plans_asked = 0; }

  // Both are right if they give 256.
  float multiply() {
    const OnGpu x(gpu, filled(list(256, 256), 1.f));
    const Eigen::array<Eigen::IndexPair<Index>, 1> pairs{{{1, 0}}};
    return evaluate(gpu, x.map().contract(x.map(), pairs), list(256, 256))(255, 255);
  }
  float transform(Index rows) {
    const OnGpu x(gpu, filled(list(rows, 256), std::complex<float>(1)));
    return evaluate(gpu, x.map().fft<Eigen::BothParts, Eigen::FFT_FORWARD>(list(1)), list(rows, 256))(0, 0).real();
  }
};

TEST_F(LibraryStatus, OurKernelsDoWhatALibraryDoesNotSupport) {
  product_status = kRocm != 0 ? 7 : 15;
  plan_status = 0x10;
  EXPECT_EQ(multiply(), 256);
  EXPECT_EQ(transform(2), 256);
  EXPECT_EQ(transform(2), 256);
  EXPECT_EQ(products_asked, 1);
  EXPECT_EQ(plans_asked, 1);
}

// Each operand is a slice, transposed or not, of a tensor in which the batch may be any axis.
TEST_F(LibraryStatus, ProductsGetTheStridesOfViews) {
  const auto x = randomWhole<float>(list(45, 43, 44), -2, 2, 1);
  Random random(1);
  const std::array<Index, 4> cases[] = {{30, 21, 22, 23}, {40, 40, 41, 5}};
  for (int round = 0; round < 16; ++round) {
    const auto [batch, m, k, n] = cases[round % 2];
    const auto order_a = randomAxes<3>(random, 3), order_b = randomAxes<3>(random, 3);
    const auto start = list(0, 1, round % 3);
    const auto product = [&, of_a = list(batch, m, k), of_b = list(batch, k, n)](const auto& t) {
      return contrib::matmul(t.shuffle(order_a).slice(start, of_a), t.shuffle(order_b).slice(start, of_b));
    };
    EXPECT_TRUE(matchesCpu(gpu, round % 4 / 2, product, x)) << describe(order_a) << describe(order_b);
    EXPECT_EQ(products_asked, round + 1);
  }

  // One row, and one matrix, of slices with gaps.
  const auto wide = randomWhole<float>(list(2, 520, 530), -2, 2, 2);
  for (const Index batch : {1, 2}) {
    const auto product = [&](const auto& t) {
      return contrib::matmul(t.shuffle(list(0, 2, 1)).slice(list(0, 4, 0), list(batch, 1, 515)),
                             t.shuffle(list(0, 1, 2)).slice(list(0, 0, 0), list(batch, 515, 521)));
    };
    products_asked = 0;
    EXPECT_TRUE(matchesCpu(gpu, 0, product, wide));
    EXPECT_EQ(products_asked, 1);
  }
}

TEST_F(LibraryStatus, IsReportedInTheWordsOfItsOwnLibrary) {
  workspace_status = 3;
  multiply();
  EXPECT_THAT(takeReport().what(),
              HasSubstr(kRocm != 0 ? "rocblas_status_invalid_pointer" : "CUBLAS_STATUS_ALLOC_FAILED"));
  plan_status = 0x14;
  transform(3);
  EXPECT_THAT(takeReport().what(), HasSubstr("FFT_NVSHMEM_FAILURE"));
}

}  // namespace
}  // namespace test
