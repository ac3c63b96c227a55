// The steps of compress, nonzero and unique, as expressions: their shapes, and their work on the CPU devices.
#pragma once

#include "../Lowering/Applied.h"
#include "../Primitives/Math/KeyOrder.h"

namespace Eigen::internal::gpu {

// The elements in storage order, at rank 1.
template <typename T>
struct FlattenOp {
  using Scalar = T;
  static constexpr int kRank = 1;

  template <std::size_t Rank>
  Shape<1> measure(ShapeCheck& /*check*/, bool /*row_major*/, const std::array<Index, Rank>& shape) const {
    return Shape<1>{countElements(shape)};
  }

  // With a second operand, which only has its shape compared.
  template <std::size_t Rank, std::size_t OtherRank>
  Shape<1> measure(ShapeCheck& check, bool /*row_major*/, const std::array<Index, Rank>& mask,
                   const std::array<Index, OtherRank>& masked) const {
    check.requireSame(masked, mask, "the tensor and the mask of compress");
    return Shape<1>{countElements(mask)};
  }

  template <typename Operand, typename... Compared>
  void onCpu(T* output, Index size, const Operand& operand, const Compared&... /*compared*/) const {
    std::copy_n(coefficientsOf<T>(operand).get(), size, output);
  }
};

struct IsNonzero {
  template <typename T>
  EIGEN_GPU_HOST_DEVICE bool operator()(const T& value) const {
    if constexpr (NumTraits<T>::IsComplex) {
      return value.real() != 0 || value.imag() != 0;
    } else {
      return !(value == T(0));
    }
  }
};

// Whether each element of a sorted tensor differs from the one before it.
template <typename T>
struct StartsRunOp {
  using Scalar = bool;
  static constexpr int kRank = 1;

  Shape<1> measure(ShapeCheck& /*check*/, bool /*row_major*/, const Shape<1>& sorted) const { return sorted; }
  auto fields() const { return referencesTo(order); }

  EIGEN_GPU_HOST_DEVICE bool operator()(const T& earlier, const T& later) const {
    return order(earlier) != order(later);
  }

  template <typename Operand>
  void onCpu(bool* output, Index size, const Operand& operand) const {
    const auto sorted = coefficientsOf<T>(operand);
    for (Index i = 0; i < size; ++i) output[i] = i == 0 || (*this)(sorted[i - 1], sorted[i]);
  }

  KeyOrder<BitsOf<T>> order = keyOrderOf<T>();
};

// Flags are counted in chunks of whole tiles, which are few enough for the host to add up.
struct FlagChunks {
  static constexpr Index kMost = 1024;
  static constexpr int kTile = 4096;

  explicit FlagChunks(Index all)
      : flags(all), length(roundUp(larger<Index>(divideUp(all, kMost), 1), kTile)), count(divideUp(all, length)) {}

  Index flags, length, count;
};

// The number of flags that are set in each chunk.
struct CountFlagsOp {
  using Scalar = Index;
  static constexpr int kRank = 1;

  Shape<1> measure(ShapeCheck& /*check*/, bool /*row_major*/, const Shape<1>& /*flags*/) const {
    return Shape<1>{chunks.count};
  }

  template <typename Flags>
  void onCpu(Index* counts, Index /*size*/, const Flags& flags) const {
    for (Index i = 0; i < chunks.flags; ++i)
      counts[i / chunks.length] += flags.coeff(static_cast<DenseIndex>(i)) ? 1 : 0;
  }

  FlagChunks chunks;
};

// The flagged elements. Its operands are the elements, the flags and their counts.
template <typename T>
struct CompressOp {
  using Scalar = T;
  static constexpr int kRank = 1;

  template <typename... Shapes>
  Shape<1> measure(ShapeCheck& /*check*/, bool /*row_major*/, const Shapes&... /*shapes*/) const {
    return Shape<1>{flagged};
  }

  template <typename Operand, typename Flags, typename Counts>
  void onCpu(T* output, Index /*size*/, const Operand& operand, const Flags& flags, const Counts& /*counts*/) const {
    for (Index i = 0; i < chunks.flags; ++i) {
      if (flags.coeff(static_cast<DenseIndex>(i))) *output++ = operand.coeff(static_cast<typename Operand::Index>(i));
    }
  }

  FlagChunks chunks;
  Index flagged;
};

}  // namespace Eigen::internal::gpu
