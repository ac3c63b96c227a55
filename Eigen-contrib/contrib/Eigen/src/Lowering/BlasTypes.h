// The scalar types that the vendor's library multiplies.
#pragma once

#include "../Kernels/Product/LibraryProduct.h"
#include "EigenFrontEnd.h"

namespace Eigen::internal::gpu {

template <typename T>
constexpr BlasType kBlasTypeOf = std::is_same_v<T, float>                                   ? BlasType::Float
                                 : std::is_same_v<T, double>                                ? BlasType::Double
                                 : std::is_same_v<T, half> || std::is_same_v<T, VendorHalf> ? BlasType::Half
                                 : std::is_same_v<T, bfloat16>                              ? BlasType::Bfloat16
                                 : std::is_same_v<T, std::complex<float>>                   ? BlasType::ComplexFloat
                                 : std::is_same_v<T, std::complex<double>>                  ? BlasType::ComplexDouble
                                                                                            : BlasType::None;

template <typename T>
constexpr bool kIsRealBlasType = kBlasTypeOf<T> != BlasType::None && !NumTraits<T>::IsComplex;

}  // namespace Eigen::internal::gpu
