// Brings in Eigen's Tensor module without its GPU back end, and gives one name to what differs between its versions.
#pragma once

// Eigen's device header stays out, even if the user includes the module again.
#define EIGEN_CXX11_TENSOR_TENSOR_DEVICE_GPU_H
#define EIGEN_TENSOR_TENSOR_DEVICE_GPU_H
#define EIGEN_TENSOR_MODULE_GPU_LOADED

// First, because it gives GpuDevice its ABI tag.
#include "../Runtime/Device/TensorDeviceGpu.h"

#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diag_suppress 20012  // Eigen 3.4 marks defaulted functions as device code, hundreds of times
#endif

// The user's plugins are read with Eigen's headers, and may need the user's macros.
#include "../Runtime/RestoreMacros.h"

// These keep EIGEN_USE_GPU, for the packet types that users' kernels take from them.
#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#pragma push_macro("EIGEN_USE_GPU")
#undef EIGEN_USE_GPU
#include <unsupported/Eigen/CXX11/Tensor>  // without the macro, compat/ passes this on to Eigen
#pragma pop_macro("EIGEN_USE_GPU")

#include "../Runtime/HideMacros.h"

// Where device code calls a host function, nvcc emits a kernel that stores nothing, and Eigen 5 silences its warning.
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(EIGEN_GPU_ALLOW_HOST_CALLS)
#if defined(EIGEN_GPU_DROP_IN)
#pragma nv_diag_warning 20011, 20014  // sources written for stock Eigen often have harmless ones
#else
#pragma nv_diag_error 20011, 20014
#endif
#endif

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "Eigen-contrib needs Eigen 3.4 or later."
#endif

// Eigen 5 keeps its "world" version at 3, and counts in the major one.
#define EIGEN_GPU_WITH_EIGEN_5 (EIGEN_MAJOR_VERSION >= 5)

#if EIGEN_GPU_WITH_EIGEN_5
#define EIGEN_GPU_INDEX_PAIR_OP TensorIndexPairOp
#define EIGEN_GPU_PAIR_REDUCER_OP TensorPairReducerOp
#define EIGEN_GPU_ARGMAX_REDUCER ArgMaxPairReducer
#define EIGEN_GPU_ARGMIN_REDUCER ArgMinPairReducer
#else
#define EIGEN_GPU_INDEX_PAIR_OP TensorIndexTupleOp
#define EIGEN_GPU_PAIR_REDUCER_OP TensorTupleReducerOp
#define EIGEN_GPU_ARGMAX_REDUCER ArgMaxTupleReducer
#define EIGEN_GPU_ARGMIN_REDUCER ArgMinTupleReducer
#endif

namespace Eigen::internal::gpu {

// Not the traits' Scalar, which for an FFT, and any view of one, is that of its input.
template <typename Expr>
using ScalarOf = std::remove_const_t<typename std::decay_t<Expr>::CoeffReturnType>;

template <typename Expr>
constexpr int kRankOf = traits<std::decay_t<Expr>>::NumDimensions;

template <typename Expr>
constexpr bool kIsRowMajor = static_cast<int>(traits<std::decay_t<Expr>>::Layout) == static_cast<int>(RowMajor);

// What the functions of operations take.
template <typename Derived>
using AnyTensor = TensorBase<Derived, ReadOnlyAccessors>;

template <typename Derived>
ScalarOf<Derived> scalarOfTensor(const AnyTensor<Derived>& tensor);

// The scalar of a tensor or an expression, and nothing for other types.
template <typename T>
using IfTensor = decltype(gpu::scalarOfTensor(std::declval<const T&>()));

// A tensor in memory that could hold the expression.
template <typename Expr, typename IndexType = DenseIndex>
using MapLike = TensorMap<Tensor<ScalarOf<Expr>, kRankOf<Expr>, kIsRowMajor<Expr> ? RowMajor : ColMajor, IndexType>>;

// Below rank 2 the layouts are the same.
template <typename A, typename B>
constexpr bool kLayoutsAgree = kIsRowMajor<A> == kIsRowMajor<B> || kRankOf<A> < 2 || kRankOf<B> < 2;

template <typename Output, typename Input>
constexpr bool isAssignable() {
  static_assert(std::is_same_v<ScalarOf<Output>, ScalarOf<Input>>,
                "The two sides of the assignment have different scalar types; convert with cast<T>().");
  static_assert(kLayoutsAgree<Output, Input>,
                "The two sides of the assignment have different layouts; convert one with swap_layout().");
  return std::is_same_v<ScalarOf<Output>, ScalarOf<Input>>;
}

template <typename>
constexpr bool kNever = false;

}  // namespace Eigen::internal::gpu
