// Operands of different scalar types. Eigen converts the right one to the type of the left, without a word.
#pragma once

#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

// Whether converting can change a value by more than rounding. Integers of one width wrap alike.
template <typename From, typename To>
constexpr bool kTruncates =
    std::is_integral_v<To> && !std::is_same_v<From, To> &&
    (kIsFloating<From> || (std::is_integral_v<From> && (sizeof(From) > sizeof(To) || std::is_same_v<To, bool>)));

template <typename From, typename To>
constexpr bool keepsValues() {
  static_assert(!kTruncates<From, To>,
                "The right operand would be truncated to the scalar type of the left; convert one with cast<T>().");
  return true;
}

// Whether an operand of type From has values that To lacks, so that they would compare or divide wrongly.
template <typename From, typename To>
constexpr bool kExceeds = kTruncates<From, To> ||
                          (std::is_integral_v<From> && std::is_integral_v<To> && !std::is_same_v<From, bool> &&
                           std::is_signed_v<From> != std::is_signed_v<To> &&
                           (std::is_signed_v<From> || sizeof(From) == sizeof(To)));

// A type that holds the values of both, as far as there is one.
template <typename A, typename B>
using CommonOf =
    std::conditional_t<kIsFloating<B>, double,
                       std::conditional_t<std::is_unsigned_v<A> && std::is_unsigned_v<B>, std::uint64_t, std::int64_t>>;

// Converts both operands to Common first.
template <typename Functor, typename Common>
struct InCommonType {
  template <typename A, typename B>
  EIGEN_GPU_DEVICE auto operator()(const A& a, const B& b) const {
    return DeviceFunctor<Functor>()(static_cast<Common>(static_cast<Compared<A>>(a)),
                                    static_cast<Common>(static_cast<Compared<B>>(b)));
  }
};

// The same functor for another scalar type, where its result depends on more than the operands' low bits.
template <typename Functor, typename T>
struct Rebound {
  using Type = void;
};
template <typename S, typename T>
struct Rebound<scalar_quotient_op<S, S>, T> {
  using Type = scalar_quotient_op<T, T>;
};
template <typename S, int NanPolicy, typename T>
struct Rebound<scalar_max_op<S, S, NanPolicy>, T> {
  using Type = scalar_max_op<T, T, NanPolicy>;
};
template <typename S, int NanPolicy, typename T>
struct Rebound<scalar_min_op<S, S, NanPolicy>, T> {
  using Type = scalar_min_op<T, T, NanPolicy>;
};
template <typename S, ComparisonName Comparison, typename T>
struct Rebound<scalar_cmp_op<S, S, Comparison>, T> {
  using Type = scalar_cmp_op<T, T, Comparison>;
};

template <typename Functor>
inline constexpr bool kCompares = false;
template <typename S, ComparisonName Comparison>
inline constexpr bool kCompares<scalar_cmp_op<S, S, Comparison>> = true;

// What one of Eigen's binary functors converts its right operand to. A user's is called as it is.
template <typename Functor, typename Right, typename = void>
struct RightParameter {
  using Type = Right;
};
template <typename Functor, typename Right>
struct RightParameter<
    Functor, Right,
    std::enable_if_t<std::is_base_of_v<
        binary_op_base<typename Functor::first_argument_type, typename Functor::second_argument_type>, Functor>>> {
  using Type = std::remove_const_t<typename Functor::second_argument_type>;
};

// The functor to call with a right operand of this type.
template <typename Right, typename Functor>
auto forOperand(const Functor& functor) {
  using Parameter = typename RightParameter<Functor, Right>::Type;
  using Common = CommonOf<Parameter, Right>;
  if constexpr (!kCompares<Functor>) static_assert(keepsValues<Right, Parameter>());
  if constexpr (kExceeds<Right, Parameter> && !std::is_void_v<typename Rebound<Functor, Common>::Type>) {
    return InCommonType<typename Rebound<Functor, Common>::Type, Common>();
  } else {
    return functor;
  }
}

}  // namespace Eigen::internal::gpu
