// fft(), in both directions and with either part or both.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "QueueFft.h"

namespace Eigen::internal::gpu {

template <int Part, typename Real>
struct FinishFft {
  EIGEN_GPU_DEVICE auto operator()(const std::complex<Real>& z) const {
    if constexpr (Part == BothParts) {
      return std::complex<Real>(z.real() * scale, z.imag() * scale);
    } else {
      return (Part == RealPart ? z.real() : z.imag()) * scale;
    }
  }
  Real scale;
};

// Its arrays list the axes fastest first.
template <typename T, typename Operand, int Rank, int Part, int Direction>
struct FftNode : ComputedNode<T> {
  using Real = typename NumTraits<T>::Real;
  using Complex = std::complex<Real>;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "fft() takes float, double or their complex types; convert with cast<T>().");

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(extents, transformed); }

  void queueInto(T* output, Queue& queue) const {
    const Index size = this->size;
    Complex* work = nullptr;
    if constexpr (Part == BothParts) work = isWideAligned(output) ? output : nullptr;
    if (work == nullptr) work = queue.temporary<Complex>(size);

    const Complex* input = inMemory(queue, converted<Complex>(lower(operand, queue)), size, work);
    const Complex* result = queueFft(queue, input, work, size, extents, transformed, Direction == FFT_FORWARD ? -1 : 1);
    if (Direction == FFT_FORWARD && static_cast<const void*>(result) == output) return;

    double terms = 1;
    for (int axis = 0; axis < Rank; ++axis) terms *= transformed[axis] ? static_cast<double>(extents[axis]) : 1;
    const FinishFft<Part, Real> finish{static_cast<Real>(Direction == FFT_FORWARD ? 1 : 1 / terms)};
    queueElementwise(queue, mapped<T>(finish, DenseLoader<Complex>{result, size}), DenseStore<T>{output}, size);
  }

  Operand operand;
  Shape<Rank> extents;
  std::array<bool, Rank> transformed;
};

// Unlike other lists of axes, this one may have its length only at run time.
template <typename Axes, typename Arg, int Part, int Direction>
auto translate(const TensorFFTOp<Axes, Arg, Part, Direction>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  std::array<bool, kRankOf<Arg>> transformed{};
  for (std::size_t i = 0; i < static_cast<std::size_t>(expr.fft().size()); ++i) {
    const auto axis = static_cast<Index>(expr.fft()[i]);
    check.requireAxes(Shape<1>{axis}, x.shape, "fft");
    if (!check.ok()) break;
    check.require(!transformed[axis], "fft names axis ", axis, " twice, for the shape ", x.shape);
    transformed[axis] = true;
  }
  using Node = FftNode<ScalarOf<decltype(expr)>, decltype(x.tree), kRankOf<Arg>, Part, Direction>;
  return translation(Node{{x.size()}, x.tree, fastestFirst<Arg>(x.shape), fastestFirst<Arg>(transformed)}, x.shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Axes, typename Arg, int Part, int Direction>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorFFTOp<Axes, Arg, Part, Direction>);

}  // namespace Eigen
