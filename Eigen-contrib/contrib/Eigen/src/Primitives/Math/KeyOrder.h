// Turns the bits of a number into a key that orders as an unsigned integer. NaN comes after all, and -0 equals 0.
#pragma once

#include <cstring>
#include <limits>
#include <type_traits>

#include "../Tuple.h"

namespace Eigen::internal::gpu {

template <typename T>
using BitsOf = UnsignedOf<sizeof(T)>;

struct ToBits {
  template <typename T>
  EIGEN_GPU_HOST_DEVICE BitsOf<T> operator()(const T& value) const {
    BitsOf<T> bits;
    memcpy(&bits, static_cast<const void*>(&value), sizeof bits);
    return bits;
  }
};

// The kind of number is a value, so that all the types of one width share their kernels.
template <typename Bits>
struct KeyOrder {
  static constexpr Bits kOnes = (std::numeric_limits<Bits>::max)();

  EIGEN_GPU_HOST_DEVICE Bits keyOf(Bits bits) const {
    const bool is_float = infinity != 0;
    const auto magnitude = static_cast<Bits>(bits & (is_float ? kOnes ^ sign : kOnes));
    const auto as_positive = static_cast<Bits>(magnitude ^ sign), as_negative = static_cast<Bits>(kOnes ^ bits);
    const Bits number = bits > (is_float ? sign : kOnes) ? as_negative : as_positive;
    return static_cast<Bits>((magnitude > (is_float ? infinity : kOnes) ? kOnes : number) ^ flip);
  }

  template <typename T>
  EIGEN_GPU_HOST_DEVICE Bits operator()(const T& value) const {
    return keyOf(ToBits()(value));
  }

  EIGEN_GPU_HOST_DEVICE bool isNegativeZero(Bits bits) const { return infinity != 0 && bits == sign; }

  // The inverse of keyOf(), but that all zeros give 0 and all NaNs one NaN.
  EIGEN_GPU_HOST_DEVICE Bits bitsOf(Bits key) const {
    const auto ascending = static_cast<Bits>(key ^ flip);
    return static_cast<Bits>(ascending ^ (infinity == 0 || (ascending & sign) != 0 ? sign : kOnes));
  }

  Bits sign = 0;      // zero for an unsigned type
  Bits infinity = 0;  // zero for an integer
  Bits flip = 0;      // all ones for a descending order
};

template <typename T>
KeyOrder<BitsOf<T>> keyOrderOf(bool descending = false) {
  using Order = KeyOrder<BitsOf<T>>;
  Order order;
  if (!std::is_unsigned_v<T>) order.sign = Order::kOnes / 2 + 1;
  if constexpr (!std::is_integral_v<T>)
    order.infinity = ToBits()(static_cast<T>(std::numeric_limits<float>::infinity()));
  if (descending) order.flip = Order::kOnes;
  return order;
}

}  // namespace Eigen::internal::gpu
