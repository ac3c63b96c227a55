// Stand-ins for those of Eigen's functors that do not run in a kernel, give another result there than on the CPU, or
// are slow there. Every other functor runs as it is.
#pragma once

#include "../../Expr/MapLoader.h"
#include "../../Primitives/Math/FloatDivisor.h"
#include "../../Primitives/Thread/WideAccess.h"
#include "DeviceReducers.h"

namespace Eigen::internal::gpu {

template <typename Functor, typename = void>
struct OnDevice {
  static const Functor& from(const Functor& functor) { return functor; }
};

template <typename Functor>
auto onDevice(const Functor& functor) {
  return OnDevice<Functor>::from(functor);
}

template <typename Functor>
using DeviceFunctor = decltype(onDevice(std::declval<const Functor&>()));

// For a stand-in that is the specialisation itself.
template <typename Functor>
struct Stateless {
  static OnDevice<Functor> from(const Functor& /*functor*/) { return {}; }
};

template <typename Binary, typename Value, bool First>
struct Bound {
  template <typename T>
  EIGEN_GPU_DEVICE auto operator()(const T& x) const {
    if constexpr (First) {
      return binary(value, x);
    } else {
      return binary(x, value);
    }
  }
  auto fields() const { return referencesTo(binary, value); }

  Binary binary;
  Value value;
};

template <typename Binary>
struct OnDevice<bind1st_op<Binary>> {
  static Bound<DeviceFunctor<Binary>, typename Binary::first_argument_type, true> from(
      const bind1st_op<Binary>& bound) {
    return {onDevice<Binary>(bound), bound.m_value};
  }
};

// Whether a power with a fixed exponent has a stand-in of its own.
template <typename Binary>
inline constexpr bool kIsRealPower = false;
template <typename T>
inline constexpr bool kIsRealPower<scalar_pow_op<T, T>> = std::is_floating_point_v<Compared<T>>;

// The exponent is the only member of Eigen 5's functor, and private.
template <typename Exponent, typename Power>
Exponent exponentOf(const Power& power) {
  static_assert(sizeof power == sizeof(Exponent));
  Exponent exponent;
  std::memcpy(static_cast<void*>(&exponent), &power, sizeof exponent);
  return exponent;
}

template <typename Binary>
struct OnDevice<bind2nd_op<Binary>, std::enable_if_t<!kIsRealPower<Binary>>> {
  static Bound<DeviceFunctor<Binary>, typename Binary::second_argument_type, false> from(
      const bind2nd_op<Binary>& bound) {
    return {onDevice<Binary>(bound), bound.m_value};
  }
};

// Eigen's versions drop a NaN on a GPU. On the CPU a NaN in the first operand survives, which is what a ReLU relies on.
template <typename T>
struct OnDevice<scalar_max_op<T, T, PropagateFast>> : Stateless<scalar_max_op<T, T, PropagateFast>> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const { return larger(a, b); }
};

template <typename T>
struct OnDevice<scalar_min_op<T, T, PropagateFast>> : Stateless<scalar_min_op<T, T, PropagateFast>> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const { return smaller(a, b); }
};

template <typename T>
struct OnDevice<scalar_clamp_op<T>> {
  static OnDevice from(const scalar_clamp_op<T>& clamp) { return {clamp.m_min, clamp.m_max}; }
  EIGEN_GPU_DEVICE T operator()(const T& x) const { return clampTo(x, low, high); }
  T low;
  T high;
};

// Eigen rounds to bfloat16 in software, which takes longer than moving the element.
template <>
struct OnDevice<scalar_cast_op<float, bfloat16>> {
  static OnDevice from(const scalar_cast_op<float, bfloat16>& /*cast*/) { return {}; }
  EIGEN_GPU_DEVICE bfloat16 operator()(float x) const { return narrowed<bfloat16>(x); }
};

template <typename Byte>
struct OnDevice<scalar_cast_op<Byte, float>,
                std::enable_if_t<std::is_integral_v<Byte> && sizeof(Byte) == 1 && !std::is_same_v<Byte, bool>>> {
  static ByteToFloat<Byte> from(const scalar_cast_op<Byte, float>& /*cast*/) { return {}; }
};

#define EIGEN_GPU_BFLOAT16_FUNCTOR(functor, sign)                                       \
  template <>                                                                           \
  struct OnDevice<functor<bfloat16, bfloat16>> {                                        \
    static OnDevice from(const functor<bfloat16, bfloat16>& /*functor*/) { return {}; } \
    EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& a, const bfloat16& b) const {  \
      return narrowed<bfloat16>(static_cast<float>(a) sign static_cast<float>(b));      \
    }                                                                                   \
  };
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_sum_op, +)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_difference_op, -)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_product_op, *)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_quotient_op, /)
#undef EIGEN_GPU_BFLOAT16_FUNCTOR

template <>
struct OnDevice<scalar_square_op<bfloat16>> {
  static OnDevice from(const scalar_square_op<bfloat16>& /*square*/) { return {}; }
  EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& x) const {
    return narrowed<bfloat16>(static_cast<float>(x) * static_cast<float>(x));
  }
};

template <>
struct KnownDivisor<scalar_quotient_op<float, float>> {
  using Type = FloatDivisor;
};

// A float has the range for any half's reciprocal, and the bits to round each normal quotient rightly.
template <>
struct KnownDivisor<scalar_quotient_op<half, half>> {
  struct Type {
    Type() = default;
    EIGEN_GPU_DEVICE explicit Type(const half& divisor) : reciprocal(quickReciprocal(static_cast<float>(divisor))) {}
    EIGEN_GPU_DEVICE half operator()(const half& x) const { return half(static_cast<float>(x) * reciprocal); }
    float reciprocal;
  };
};

template <>
struct KnownDivisor<OnDevice<scalar_quotient_op<bfloat16, bfloat16>>> {
  struct Type {
    Type() = default;
    EIGEN_GPU_DEVICE explicit Type(const bfloat16& divisor) : wide(static_cast<float>(divisor)) {}
    EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& x) const {
      return narrowed<bfloat16>(wide(static_cast<float>(x)));
    }
    FloatDivisor wide;
  };
};

// The frequent functors that need no keepingMask().
template <typename Functor>
inline constexpr bool kEndsInArithmetic<OnDevice<Functor>> = true;
template <typename Binary, typename Value, bool First>
inline constexpr bool kEndsInArithmetic<Bound<Binary, Value, First>> = kEndsInArithmetic<Binary>;
template <typename From, typename To>
inline constexpr bool kEndsInArithmetic<scalar_cast_op<From, To>> = true;
template <>
inline constexpr bool kEndsInArithmetic<scalar_sum_op<half, half>> = true;
template <>
inline constexpr bool kEndsInArithmetic<scalar_difference_op<half, half>> = true;
template <>
inline constexpr bool kEndsInArithmetic<scalar_product_op<half, half>> = true;
template <>
inline constexpr bool kEndsInArithmetic<scalar_quotient_op<half, half>> = true;
template <>
inline constexpr bool kEndsInArithmetic<scalar_square_op<half>> = true;

template <typename Result, typename Functor>
struct KeepingMask {
  template <typename... Operands>
  EIGEN_GPU_DEVICE Result operator()(const Operands&... operands) const {
    return keepingMask(static_cast<Result>(functor(operands...)));
  }
  auto fields() const { return referencesTo(functor); }

  Functor functor;
};

// What a kernel calls in place of `functor`.
template <typename Result, typename Functor>
auto forKernel(const Functor& functor) {
  if constexpr (sizeof(Result) == 2 && !kEndsInArithmetic<DeviceFunctor<Functor>>) {
    return KeepingMask<Result, DeviceFunctor<Functor>>{onDevice(functor)};
  } else {
    return onDevice(functor);
  }
}

template <typename Result, typename Functor, typename... Trees>
auto mapNode(const Functor& functor, const Trees&... operands) {
  return mapped<Result>(forKernel<Result>(functor), operands...);
}

// Whether calling a functor can fail one of our assertions on data. One that wraps others can if they can.
template <typename Functor>
inline constexpr bool kMayAssert = false;
template <template <typename...> class Wrapper, typename... Parts>
inline constexpr bool kMayAssert<Wrapper<Parts...>> = (kMayAssert<Parts> || ...);
template <typename Binary, typename Value, bool First>
inline constexpr bool kMayAssert<Bound<Binary, Value, First>> = kMayAssert<Binary>;

}  // namespace Eigen::internal::gpu
