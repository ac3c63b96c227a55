// The numbers and layouts that we keep of ROCm's, beside those of its headers. It only has to compile.
#include <contrib/Eigen/src/Runtime/Vendor/Blas.h>
#include <contrib/Eigen/src/Runtime/Vendor/FftLibrary.h>
#include <contrib/Eigen/src/Runtime/Vendor/Hip/DispatchPacket.h>
#include <emulator/include/eigen_gpu_emulator/hip_errors.h>

#include <cstddef>

namespace ours = Eigen::internal::gpu;

#define SAME_CODE(name, value, description) static_assert(name == (value));
EIGEN_GPU_HIP_ERRORS(SAME_CODE)

#if __has_include(<hsa/hsa.h>)
#include <hsa/hsa.h>

static_assert(offsetof(ours::DispatchPacket, shared_bytes) ==
              offsetof(hsa_kernel_dispatch_packet_t, group_segment_size));
static_assert(offsetof(ours::DispatchPacket, kernel) == offsetof(hsa_kernel_dispatch_packet_t, kernel_object));
#elif defined(NEEDS_EVERY_HEADER)
#error "HSA's header is missing."
#endif

#if HIP_VERSION_MAJOR >= 6 && __has_include(<hipblas/hipblas.h>)
#include <hipblas/hipblas.h>

static_assert(int(ours::BlasType::Float) == HIP_R_32F && int(ours::BlasType::Double) == HIP_R_64F &&
              int(ours::BlasType::Half) == HIP_R_16F && int(ours::BlasType::Bfloat16) == HIP_R_16BF &&
              int(ours::BlasType::ComplexFloat) == HIP_C_32F && int(ours::BlasType::ComplexDouble) == HIP_C_64F);
static_assert(int(ours::BlasPrecision::Float) == HIPBLAS_COMPUTE_32F &&
              int(ours::BlasPrecision::Double) == HIPBLAS_COMPUTE_64F);
static_assert(ours::kBlasMode == HIPBLAS_ATOMICS_NOT_ALLOWED && ours::kBlasDefaultAlgorithm == HIPBLAS_GEMM_DEFAULT &&
              ours::kBlasAsStored == HIPBLAS_OP_N && ours::kBlasAsStored + 1 == HIPBLAS_OP_T &&
              ours::kBlasOutOfMemory == HIPBLAS_STATUS_ALLOC_FAILED);
#elif defined(NEEDS_EVERY_HEADER)
#error "hipBLAS's header is missing."
#endif

#if __has_include(<hipfft/hipfft.h>)
#include <hipfft/hipfft.h>

static_assert(int(ours::FftType::ComplexFloat) == HIPFFT_C2C && int(ours::FftType::ComplexDouble) == HIPFFT_Z2Z &&
              ours::kFftOutOfMemory == HIPFFT_ALLOC_FAILED && HIPFFT_FORWARD == -1 && HIPFFT_BACKWARD == 1);
static_assert(sizeof(ours::FftHandle) == sizeof(hipfftHandle));
#elif defined(NEEDS_EVERY_HEADER)
#error "hipFFT's header is missing."
#endif
