// Matrix products through cuBLAS. Its header cannot share a file with its legacy one, which a user may include, so the
// few numbers that we need of it are here. A test compares them with the header's.
#pragma once

#include <atomic>
#include <cstdint>

#include "Card.h"
#include "VendorLibrary.h"

namespace Eigen {
namespace internal::gpu {

enum class BlasType { None = -1, Float = 0, Double = 1, Half = 2, ComplexFloat = 4, ComplexDouble = 5, Bfloat16 = 14 };
enum class BlasPrecision { Float = 68, Double = 70, Tf32 = 77 };
constexpr int kBlasSumsInFullPrecision = 16;
constexpr int kBlasDefaultAlgorithm = -1;
constexpr int kBlasOutOfMemory = 3;

// A matrix stored by columns that are `leading` elements apart, or the transpose of one.
struct BlasMatrix {
  const void* data;
  std::int64_t leading;
  bool transposed;
};

// c = a b, where c has `rows` x `columns` elements and is stored by columns.
struct BlasProduct {
  BlasType type;
  std::int64_t rows, columns, depth;
  BlasMatrix a, b;
  void* c;
  void* workspace;
  std::size_t workspace_bytes;
};

EIGEN_GPU_ONE_PER_PROCESS std::atomic<bool>& allowsTf32() {
  static std::atomic<bool> allowed{false};
  return allowed;
}

class Blas {
 public:
  Blas()
      : found_(VendorLibrary("libcublas.so." + std::to_string(CUDART_VERSION / 1000), {statusName, kBlasOutOfMemory})
                   .provides(create_, set_math_mode_, set_stream_, set_workspace_, gemm_)) {}

  bool found() const { return found_; }

  // The card must be current.
  bool multiply(Card& card, gpuStream_t stream, const BlasProduct& p) const {
    const auto lock = card.libraries.lock(card.resets);
    void*& handle = card.libraries.blas;
    const auto create = [&] {
      void* created = nullptr;
      if (EIGEN_GPU_TRY(gpuLibraryCall(create_, &created))) handle = created;
      return handle != nullptr;
    };
    if (handle == nullptr && !outsideCapture(create)) return false;

    // A real factor is the first half of a complex one.
    static constexpr float kFloats[] = {1, 0, 0, 0};
    static constexpr double kDoubles[] = {1, 0, 0, 0};
    const bool wide = p.type == BlasType::Double || p.type == BlasType::ComplexDouble;
    const void* one = wide ? static_cast<const void*>(kDoubles) : kFloats;
    const void* zero = wide ? static_cast<const void*>(kDoubles + 2) : kFloats + 2;
    const bool tf32 = allowsTf32() && (p.type == BlasType::Float || p.type == BlasType::ComplexFloat);
    const BlasPrecision precision = wide ? BlasPrecision::Double : tf32 ? BlasPrecision::Tf32 : BlasPrecision::Float;
    return EIGEN_GPU_TRY(gpuLibraryCall(set_math_mode_, handle, kBlasSumsInFullPrecision)) &&
           EIGEN_GPU_TRY(gpuLibraryCall(set_stream_, handle, stream)) &&
           EIGEN_GPU_TRY(gpuLibraryCall(set_workspace_, handle, p.workspace, p.workspace_bytes)) &&
           EIGEN_GPU_TRY(gpuLibraryCall(gemm_, handle, p.a.transposed, p.b.transposed, p.rows, p.columns, p.depth, one,
                                        p.a.data, p.type, p.a.leading, p.b.data, p.type, p.b.leading, zero, p.c, p.type,
                                        p.rows, precision, kBlasDefaultAlgorithm));
  }

  static const char* statusName(int status) {
    switch (status) {
      case 1:
        return "CUBLAS_STATUS_NOT_INITIALIZED";
      case kBlasOutOfMemory:
        return "CUBLAS_STATUS_ALLOC_FAILED";
      case 7:
        return "CUBLAS_STATUS_INVALID_VALUE";
      case 8:
        return "CUBLAS_STATUS_ARCH_MISMATCH";
      case 13:
        return "CUBLAS_STATUS_EXECUTION_FAILED";
      case 14:
        return "CUBLAS_STATUS_INTERNAL_ERROR";
      case 15:
        return "CUBLAS_STATUS_NOT_SUPPORTED";
      default:
        return "a cublasStatus_t";
    }
  }

 private:
  using Long = std::int64_t;

  LibraryFunction<void**> create_{"cublasCreate_v2"};
  LibraryFunction<void*, int> set_math_mode_{"cublasSetMathMode"};
  LibraryFunction<void*, gpuStream_t> set_stream_{"cublasSetStream_v2"};
  LibraryFunction<void*, void*, std::size_t> set_workspace_{"cublasSetWorkspace_v2"};
  LibraryFunction<void*, int, int, Long, Long, Long, const void*, const void*, BlasType, Long, const void*, BlasType,
                  Long, const void*, void*, BlasType, Long, BlasPrecision, int>
      gemm_{"cublasGemmEx_64"};
  bool found_;
};

EIGEN_GPU_ONE_PER_PROCESS const Blas& blas() {
  static const Blas library;
  return library;
}

}  // namespace internal::gpu

// Lets contractions of float and complex float round their factors to TF32's ten bits, for all threads. Returns the
// setting before, which is false at first.
inline bool allowGpuTf32(bool allowed) { return internal::gpu::allowsTf32().exchange(allowed); }

}  // namespace Eigen
