// What DLPack calls Eigen's scalar types.
#pragma once

#include <complex>
#include <string>

#include "../Lowering/EigenFrontEnd.h"

namespace Eigen::internal::gpu {

constexpr std::uint8_t kBoolTypeCode = 6;  // kDLBool, which DLPack's header has only from 0.8

template <typename T>
constexpr std::uint8_t typeCodeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return kBoolTypeCode;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? kDLInt : kDLUInt;
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return kDLBfloat;
  } else if constexpr (std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>) {
    return kDLComplex;
  } else {
    static_assert(std::is_same_v<T, Eigen::half> || std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "DLPack has no name for this scalar type.");
    return kDLFloat;
  }
}

template <typename T>
constexpr DLDataType dataTypeOf() {
  return {typeCodeOf<T>(), sizeof(T) * CHAR_BIT, 1};
}

// As NumPy and PyTorch spell it.
inline std::string nameOf(const DLDataType& type) {
  constexpr const char* kFamilies[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string bits = std::to_string(type.bits);
  std::string name = "type " + std::to_string(type.code) + " of " + bits + " bits";
  if (type.code < std::size(kFamilies)) name = kFamilies[type.code] + bits;
  if (type.code == kBoolTypeCode && type.bits == CHAR_BIT) name = "bool";
  return type.lanes == 1 ? name : name + "x" + std::to_string(type.lanes);
}

}  // namespace Eigen::internal::gpu
