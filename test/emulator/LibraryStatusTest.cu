// What becomes of the vendors' statuses. This program stands in for the libraries, and computes nothing.
#include <test/support/Tensors.h>

namespace {
int product_status = 0, workspace_status = 0, plan_status = 0;
int products_asked = 0, plans_asked = 0;
}  // namespace

// The caller cleans up after a call, so these need not take their arguments.
#define STAND_IN(name, status) \
  extern "C" int name() { return (status); }

STAND_IN(eigen_gpu_has_library_stand_ins, 0)
#if EIGEN_GPU_WITH_HIP
extern "C" int hipblasCreate(void** handle) { return *handle = &product_status, 0; }
STAND_IN(hipblasSetAtomicsMode, 0)
STAND_IN(hipblasSetStream, 0)
STAND_IN(rocblas_set_workspace, workspace_status)
STAND_IN(hipblasGemmEx_v2_64, (++products_asked, product_status))
#define FFT_STAND_IN(name, status) STAND_IN(hipfft##name, status)
#else
extern "C" int cublasCreate_v2(void** handle) { return *handle = &product_status, 0; }
STAND_IN(cublasSetMathMode, 0)
STAND_IN(cublasSetStream_v2, 0)
STAND_IN(cublasSetWorkspace_v2, workspace_status)
STAND_IN(cublasGemmEx_64, (++products_asked, product_status))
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
