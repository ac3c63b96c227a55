// The functors that take only a few instructions. Eigen's own costs cannot choose kernels: they depend on the vector
// instructions at hand, and so differ between the passes for the host and the device.
#pragma once

#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

template <typename Functor>
inline constexpr bool kIsCheap =
    std::is_same_v<Functor, Choose> || std::is_same_v<Functor, MakeTuple> || kIsLet<Functor>;

template <typename Functor>
inline constexpr bool kIsCheap<OnDevice<Functor>> = kIsCheap<Functor>;
template <typename Binary, typename Value, bool First>
inline constexpr bool kIsCheap<Bound<Binary, Value, First>> = kIsCheap<Binary>;
template <typename Result, typename Functor>
inline constexpr bool kIsCheap<KeepingMask<Result, Functor>> = kIsCheap<Functor>;

template <typename T>
inline constexpr bool kIsCheap<scalar_opposite_op<T>> = true;
template <typename T>
inline constexpr bool kIsCheap<scalar_square_op<T>> = true;
template <typename T>
inline constexpr bool kIsCheap<scalar_cube_op<T>> = true;
template <typename T>
inline constexpr bool kIsCheap<scalar_abs_op<T>> = !NumTraits<T>::IsComplex;
template <typename T>
inline constexpr bool kIsCheap<scalar_real_op<T>> = true;
template <typename T>
inline constexpr bool kIsCheap<scalar_imag_op<T>> = true;
template <typename A, typename B>
inline constexpr bool kIsCheap<scalar_cast_op<A, B>> = true;
template <typename Byte>
inline constexpr bool kIsCheap<ByteToFloat<Byte>> = true;
template <typename A, typename B>
inline constexpr bool kIsCheap<scalar_sum_op<A, B>> = true;
template <typename A, typename B>
inline constexpr bool kIsCheap<scalar_difference_op<A, B>> = true;
template <typename A, typename B>
inline constexpr bool kIsCheap<scalar_product_op<A, B>> = true;
template <typename A, typename B, int Nan>
inline constexpr bool kIsCheap<scalar_max_op<A, B, Nan>> = true;
template <typename A, typename B, int Nan>
inline constexpr bool kIsCheap<scalar_min_op<A, B, Nan>> = true;
template <typename A, typename B, ComparisonName Comparison>
inline constexpr bool kIsCheap<scalar_cmp_op<A, B, Comparison>> = true;

template <typename Node>
struct IsCostly : std::false_type {};
template <typename Result, typename Functor, typename... Operands>
struct IsCostly<MapLoader<Result, Functor, Operands...>> : std::bool_constant<!kIsCheap<Functor>> {};

}  // namespace Eigen::internal::gpu
