// The calls that the library makes of hipBLAS, answered by cuBLAS. The numbers are those of hipBLAS's header.
#include <cublas_v2.h>

#include <cstdint>

namespace {

constexpr int kInvalidEnum = 10;

int asHip(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return 0;
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return 1;
    case CUBLAS_STATUS_ALLOC_FAILED:
      return 2;
    case CUBLAS_STATUS_INVALID_VALUE:
      return 3;
    default:
      return 6;
  }
}

bool isOperation(int number) { return number == 111 || number == 112; }
cublasOperation_t operation(int number) { return number == 111 ? CUBLAS_OP_N : CUBLAS_OP_T; }

}  // namespace

extern "C" {

// HIP's precision of 32 bits holds for every partial sum.
int hipblasCreate(cublasHandle_t* handle) {
  const int status = asHip(cublasCreate(handle));
  return status != 0 ? status : asHip(cublasSetMathMode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
}

int hipblasSetAtomicsMode(cublasHandle_t handle, int mode) {
  return asHip(cublasSetAtomicsMode(handle, mode == 0 ? CUBLAS_ATOMICS_NOT_ALLOWED : CUBLAS_ATOMICS_ALLOWED));
}

int hipblasSetStream(cublasHandle_t handle, cudaStream_t stream) { return asHip(cublasSetStream(handle, stream)); }

int rocblas_set_workspace(cublasHandle_t handle, void* memory, std::size_t bytes) {
  return asHip(cublasSetWorkspace(handle, memory, bytes));
}

int hipblasGemmEx_64(cublasHandle_t handle, int on_a, int on_b, std::int64_t m, std::int64_t n, std::int64_t k,
                     const void* alpha, const void* a, cudaDataType a_type, std::int64_t lda, const void* b,
                     cudaDataType b_type, std::int64_t ldb, const void* beta, void* c, cudaDataType c_type,
                     std::int64_t ldc, int precision, int algorithm) {
  if (!isOperation(on_a) || !isOperation(on_b) || (precision != 2 && precision != 7) || algorithm != 160) {
    return kInvalidEnum;
  }
  return asHip(cublasGemmEx_64(handle, operation(on_a), operation(on_b), m, n, k, alpha, a, a_type, lda, b, b_type, ldb,
                               beta, c, c_type, ldc, precision == 2 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                               CUBLAS_GEMM_DEFAULT));
}

int hipblasGemmStridedBatchedEx_64(cublasHandle_t handle, int on_a, int on_b, std::int64_t m, std::int64_t n,
                                   std::int64_t k, const void* alpha, const void* a, cudaDataType a_type,
                                   std::int64_t lda, long long a_stride, const void* b, cudaDataType b_type,
                                   std::int64_t ldb, long long b_stride, const void* beta, void* c, cudaDataType c_type,
                                   std::int64_t ldc, long long c_stride, std::int64_t batch, int precision,
                                   int algorithm) {
  if (!isOperation(on_a) || !isOperation(on_b) || (precision != 2 && precision != 7) || algorithm != 160) {
    return kInvalidEnum;
  }
  return asHip(cublasGemmStridedBatchedEx_64(handle, operation(on_a), operation(on_b), m, n, k, alpha, a, a_type, lda,
                                             a_stride, b, b_type, ldb, b_stride, beta, c, c_type, ldc, c_stride, batch,
                                             precision == 2 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                                             CUBLAS_GEMM_DEFAULT));
}

}  // extern "C"
